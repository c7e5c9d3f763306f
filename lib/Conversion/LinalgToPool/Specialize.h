// Rewrites a generic to a named op, for a caller that has just built the
// generic and needs its new results.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_SPECIALIZE_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_SPECIALIZE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

struct Specialization {
  linalg::LinalgOp named;
  /// The values that have replaced the generic's results. They are those of
  /// `named`, or reshapes of them.
  SmallVector<Value> results;
};

/// Replaces `op` with the named op that means the same. If there is none,
/// leaves `op` alone and returns the reason.
llvm::Expected<Specialization> replaceWithNamedOp(RewriterBase &rewriter,
                                                  linalg::GenericOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_SPECIALIZE_H
