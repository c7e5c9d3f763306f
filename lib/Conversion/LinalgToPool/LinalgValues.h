// What the values around a linalg op are known to hold.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_LINALGVALUES_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_LINALGVALUES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// The scalar that all elements of the tensor `array` are, or `array` itself if
/// it is a scalar. It is an attribute for a constant, and null if there is
/// none.
OpFoldResult getUniformElement(Value array);

Value materialize(IRBuilder &b, OpFoldResult scalar);

/// The number of iterations of a loop of `op`.
Int getLoopSize(IRBuilder &b, linalg::LinalgOp op, unsigned loop);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_LINALGVALUES_H
