// Small builders for code that works on scalars and vectors alike.

#ifndef POOL_LIB_DIALECT_UTILS_LANES_H
#define POOL_LIB_DIALECT_UTILS_LANES_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// The number of elements in a vector, or 0 for a scalar.
int64_t getLanes(Value value);

/// Broadcasts a scalar to `lanes`. Returns a vector, or anything when `lanes`
/// is 0, as it is.
Value broadcast(IRBuilder &b, Value value, int64_t lanes);

/// A constant vector of `index`.
Int createIndexVector(IRBuilder &b, int64_t lanes,
                      function_ref<int64_t(int64_t)> valueOfLane);

/// The width of a scalar, or of the elements of a shaped type. An `index` has
/// 64 bits.
unsigned getElementWidth(Type type);
/// `getElementWidth` in bytes, rounded up.
int64_t getElementBytes(Type type);

/// The bits of an integer or a float.
APInt getBits(Attribute constant);

/// If `like` is a vector type, returns a vector of as many `element`s.
/// Otherwise returns `element`.
Type withElement(Type like, Type element);

/// A constant of the scalar or vector type `type`, filled with `element`.
Value createSplat(IRBuilder &b, Type type, TypedAttr element);
Value createIntSplat(IRBuilder &b, Type type, int64_t element);
Value createFloatSplat(IRBuilder &b, Type type, double element);

/// Reinterprets each element of `value` as an `element`.
Value bitcast(IRBuilder &b, Value value, Type element);

/// Widens or rounds each float in `value` to an `element`.
Value castFloat(IRBuilder &b, Value value, Type element);

/// Merges `vectors`, which are of one type, by taking `run` lanes from each in
/// turn.
Value interleaveLanes(IRBuilder &b, ValueRange vectors, int64_t run);

/// A mask of `lanes` lanes, of which those with a number in `active` are set.
/// It is quickest to make and to use if it knows the `bits` of what it masks.
Bool getLaneMask(IRBuilder &b, Interval active, int64_t lanes,
                 int64_t bits = 32);

/// Whether the scalar `index` is from 0 up to `size`, which is not negative.
/// That takes one comparison.
Bool isIndexBelow(IRBuilder &b, Int index, Int size);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_LANES_H
