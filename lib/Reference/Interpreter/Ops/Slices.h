// Helpers for the ops that describe a slice of an array by offsets, sizes and
// strides, such as `tensor.insert_slice` and `memref.subview`.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_OPS_SLICES_H
#define POOL_LIB_REFERENCE_INTERPRETER_OPS_SLICES_H

#include "Reference/Interpreter/Frame.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::pool::interpreter {

/// Returns the slice of `whole` that `op` describes. It keeps the rank of
/// `whole`, even if `op` drops dimensions. Fails the call if the slice is out
/// of bounds.
FailureOr<View> getSlice(Frame &frame, OffsetSizeAndStrideOpInterface op,
                         const View &whole);

/// Returns `view` without the dimensions in `dropped`, each of which must have
/// size 1.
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
