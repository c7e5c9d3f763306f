// Builders that treat tensors and memrefs alike.

#ifndef POOL_LIB_DIALECT_UTILS_ARRAYS_H
#define POOL_LIB_DIALECT_UTILS_ARRAYS_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

SmallVector<OpFoldResult> getFoldResults(IRBuilder &b, ArrayRef<Int> values);

Value createEmpty(IRBuilder &b, ArrayRef<Int> shape, Type element);

/// Upstream's verifier refuses an empty slice at the end of `array`, unless its
/// offset is an operand.
SmallVector<OpFoldResult> getSliceOffsets(IRBuilder &b, Value array,
                                          ArrayRef<Int> offsets);

/// A `tensor.extract_slice` or a `memref.subview` with unit strides.
Value createSlice(IRBuilder &b, Value array, ArrayRef<Int> offsets,
                  ArrayRef<Int> sizes);

/// Casts a tensor or a memref to `type`, if it has another.
Value castArray(IRBuilder &b, Value array, Type type);

/// Whether only the run time knows the distance between some of the rows of a
/// row-major memref of this shape. Upstream takes a cast to such a type for
/// safe even from a view whose rows have gaps.
bool hasDynamicRowMajorStrides(ArrayRef<int64_t> shape);

/// A new row-major buffer with the contents of `memref`.
Value copyToNewBuffer(IRBuilder &b, Value memref);

/// Dimension `i` of the result is dimension `permutation[i]` of `array`. A
/// tensor is copied, and a memref is viewed.
Value createTranspose(IRBuilder &b, Value array, ArrayRef<int64_t> permutation);

/// An all-parallel generic with identity maps. `body` gets the elements of
/// `inputs` and `outputs`, and uses `b`.
SmallVector<Value>
emitElementwise(IRBuilder &b, ValueRange inputs, ValueRange outputs,
                function_ref<SmallVector<Value>(ValueRange)> body);

/// A new tensor of `shape`, whose elements `pick` makes from those of `inputs`,
/// each read through `map`.
Value emitGather(IRBuilder &b, ValueRange inputs, AffineMap map,
                 ArrayRef<Int> shape, function_ref<Value(ValueRange)> pick);

/// A reshape that moves no data: each dimension of the result merges as many
/// neighbouring dimensions as its entry says, where 0 makes a unit dimension.
struct Regrouping {
  SmallVector<int64_t> groups;

  /// A strided memref may have gaps between the dimensions of a group. And
  /// upstream gives an invalid memref type to a merge of sizes 0 and `?`.
  bool isPossibleOn(Value array) const;
  Value apply(IRBuilder &b, Value array) const;
  /// Gives `tensor` the shape of `original` again.
  Value undo(IRBuilder &b, Value tensor, Value original) const;
};

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_ARRAYS_H
