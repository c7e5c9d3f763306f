// Rewrites that move the ops around a `pool.reduce_window` on tensors into it.
// Each changes `core` in place, and returns whether it did.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORB_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORB_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// A destination that holds one value everywhere.
bool absorbFill(ReduceWindowOp core);
/// A `tensor.pad` of the input.
bool absorbPad(ReduceWindowOp core);
/// A transposed input. The result is transposed instead, which often cancels.
bool absorbTranspose(ReduceWindowOp core);
/// An elementwise linalg op that is the only user of the result.
bool absorbConsumer(ReduceWindowOp core);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORB_H
