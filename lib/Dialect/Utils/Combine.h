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

/// Emits the test for whether `later` takes the place of `earlier` in a minimum
/// or maximum that finds zeros equal.
Value createBeats(IRBuilder &b, Combiner combiner, Ties ties, Value later,
                  Value earlier);

/// Combines two values as `op` does.
Value combine(IRBuilder &b, ReduceWindowOp op, Value earlier, Value later);

/// The result of `op` for a window without taps, before the epilogue.
TypedAttr getEmptyResult(ReduceWindowOp op);

/// Combines `value`, a scalar or a vector, with the pad value of `op`, `count`
/// times.
Value addPadding(IRBuilder &b, ReduceWindowOp op, Value value, Int count);

/// Makes an output of the reduction of a window's taps: adds the padding and
/// the old output, which `loadOld` gives, and applies the epilogue.
Value finishWindow(IRBuilder &b, ReduceWindowOp op, Value value,
                   const TapCounts &taps, function_ref<Value()> loadOld,
                   function_ref<Int(int64_t)> getPosition);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_COMBINE_H
