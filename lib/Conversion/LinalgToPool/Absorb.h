// Rewrites that move the ops around a `pool.reduce_window` on tensors into it.
// Each changes `core` in place, and returns whether it did. It erases what that
// leaves dead, which may be `core` itself.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORB_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORB_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// A destination that holds one value everywhere.
bool absorbFill(RewriterBase &rewriter, ReduceWindowOp core);
/// A `tensor.pad` of the input.
bool absorbPad(RewriterBase &rewriter, ReduceWindowOp core);
/// A transposed input. The result is transposed instead, which often cancels.
bool absorbTranspose(RewriterBase &rewriter, ReduceWindowOp core);
/// An elementwise linalg op that is the only user of the result.
bool absorbConsumer(RewriterBase &rewriter, ReduceWindowOp core);

/// The sizes of `tensor`, without asking the linalg ops that filled it.
Extents getSizes(IRBuilder &b, Operation *user, Value tensor);

/// Keeps the condition that `op`, which is about to be absorbed, has a
/// destination of the `expected` sizes.
void checkAbsorbedSizes(IRBuilder &b, linalg::LinalgOp op,
                        ArrayRef<Int> expected);

/// Gives `core` an empty tensor to write to.
void setDestination(RewriterBase &rewriter, ReduceWindowOp core,
                    ArrayRef<Int> sizes, Type element);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORB_H
