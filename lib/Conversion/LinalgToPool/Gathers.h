// Poolings whose generic computes its own indices and reads with
// `tensor.extract`, as torch-mlir writes them. Both need static shapes. Each
// replaces `op` and returns the core op, or returns null.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_GATHERS_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_GATHERS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// A sum, maximum or minimum over uneven bins.
ReduceWindowOp convertBins(RewriterBase &rewriter, linalg::GenericOp op);

/// A search for the first tap that equals the result of a core op's maximum.
ReduceWindowOp convertIndexSearch(RewriterBase &rewriter, linalg::GenericOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_GATHERS_H
