// The rewrites behind `--linalg-to-pool` and `--pool-specialize-linalg`, one op
// at a time. Each replaces `op` and returns the new op, or leaves it and says
// why.

#ifndef POOL_CONVERSION_LINALGTOPOOL_H
#define POOL_CONVERSION_LINALGTOPOOL_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// Absorbs nothing around `op`.
llvm::Expected<ReduceWindowOp> convertLinalgToPool(RewriterBase &rewriter,
                                                   linalg::LinalgOp op);

llvm::Expected<linalg::LinalgOp> specializePooling(RewriterBase &rewriter,
                                                   linalg::GenericOp op);

} // namespace mlir::pool

#endif // POOL_CONVERSION_LINALGTOPOOL_H
