// Facts about the combiners and the element types that they work on.

#ifndef POOL_LIB_DIALECT_IR_COMBINERS_H
#define POOL_LIB_DIALECT_IR_COMBINERS_H

#include "Dialect/IR/Geometry.h"

namespace mlir::pool {

inline bool isFloatCombiner(Combiner combiner) {
  return combiner < Combiner::AddI;
}

inline bool isSum(Combiner combiner) {
  return combiner == Combiner::AddF || combiner == Combiner::AddI;
}

inline bool isMax(Combiner combiner) {
  return llvm::is_contained(
      {Combiner::MaximumF, Combiner::MaxNumF, Combiner::MaxSI, Combiner::MaxUI},
      combiner);
}

inline bool ignoresNaN(Combiner combiner) {
  return combiner == Combiner::MaxNumF || combiner == Combiner::MinNumF;
}

/// Whether an order that makes `combiner` a plain maximum or minimum has NaN as
/// its greatest value, and not as its least.
inline bool hasNaNsOnTop(Combiner combiner) {
  return isMax(combiner) != ignoresNaN(combiner);
}

/// Whether `type` is one of the floats or integers that the dialect pools.
bool isPoolableType(Type type);

/// Whether the core ops take `type`. Their integers are signless.
inline bool isCoreType(Type type) {
  return isPoolableType(type) && type.isSignlessIntOrFloat();
}

/// The value that leaves any other unchanged when `combiner` combines the two.
TypedAttr getIdentity(Combiner combiner, Type type);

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

#endif // POOL_LIB_DIALECT_IR_COMBINERS_H
