// Emits the arithmetic of a `pool.reduce_window`: combining two values, and
// turning the reduction of a window into an output. Every lowering uses these,
// on scalars or on vectors.

#ifndef POOL_LIB_DIALECT_UTILS_COMBINE_H
#define POOL_LIB_DIALECT_UTILS_COMBINE_H

#include "Dialect/IR/Combiners.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// Emits the `arith` op that `combiner` is named after.
Value createCombinerOp(ImplicitLocOpBuilder &b, Combiner combiner, Value lhs,
                       Value rhs);

/// Emits the test for whether the tap `later` replaces `earlier` as the winner
/// of a maximum or minimum. -0 and +0 count as equal, and `ties` decides
/// between equal taps.
Value createBeats(IRBuilder &b, Combiner combiner, Ties ties, Value later,
                  Value earlier);

/// Combines two values as `op` does.
Value combine(IRBuilder &b, ReduceWindowOp op, Value earlier, Value later);

/// The result of `op` for a window without taps, before the epilogue.
TypedAttr getEmptyResult(ReduceWindowOp op);

/// Combines `value`, a scalar or a vector, with the pad value of `op`, `count`
/// times.
Value addPadding(IRBuilder &b, ReduceWindowOp op, Value value, Int count);

/// Turns `value`, the reduction of a window's taps in the input, into an output
/// element. It combines the pad value for the taps in the padding, then the old
/// output from `loadOld` if the op accumulates, and applies the epilogue.
Value finishWindow(IRBuilder &b, ReduceWindowOp op, Value value,
                   const TapCounts &taps, function_ref<Value()> loadOld,
                   function_ref<Int(int64_t)> getPosition);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_COMBINE_H
