// The slices that ops describe by offsets, sizes and strides.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_OPS_SLICES_H
#define POOL_LIB_REFERENCE_INTERPRETER_OPS_SLICES_H

#include "Reference/Interpreter/Frame.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::pool::interpreter {

/// The part of `whole` that `op` describes, in the rank of `whole`. Fails if it
/// reaches outside.
FailureOr<View> getSlice(Frame &frame, OffsetSizeAndStrideOpInterface op,
                         const View &whole);

/// `view` without the dimensions in `dropped`, which have the size 1.
View dropDims(const View &view, const llvm::SmallBitVector &dropped);

/// Copies `source` into the slice of `whole` that `op` describes.
template <typename Op>
void insertSlice(Frame &frame, Op op, const View &source, const View &whole) {
  FailureOr<View> slice = getSlice(frame, op, whole);
  if (failed(slice))
    return;
  View target = dropDims(*slice, op.getDroppedDims());
  if (succeeded(frame.checkSizes(op, source.sizes, target.sizes)))
    target.copyFrom(source);
}

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_OPS_SLICES_H
