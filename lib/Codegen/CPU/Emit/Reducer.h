// How taps are combined, whatever the loop nest around them.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_REDUCER_H
#define POOL_LIB_CODEGEN_CPU_EMIT_REDUCER_H

#include "Codegen/CPU/CpuTarget.h"
#include "Codegen/Common/Nest.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool {

/// The reduction of some taps, one window to a lane.
struct Partial {
  Value value;
  /// The winner's index, counted from the window's start, or -1 if there is no
  /// winner yet. Null unless the order of taps matters.
  Value index;
};

/// Maps an op's taps to a state that the CPU combines quickly, and back.
class Reducer {
public:
  Reducer(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
          const Nest &nest);

  /// The element type of `Partial::value` for `op`.
  static Type getStateType(ReduceWindowOp op);
  Type getStateType() const { return stateType; }

  /// Input elements to states.
  Value prepare(Value elements) const;
  /// Whether `prepare` does nothing.
  bool takesElementsAsTheyAre() const;
  /// States to values of the op's accumulator type.
  Value conclude(Value states) const;
  /// The reduction of no taps.
  Partial getEmpty(int64_t lanes) const;
  /// for i in range step step: partial = body(i, partial)
  Partial carry(Interval range, Int step, Partial initial,
                function_ref<Partial(Int, Partial)> body) const;
  /// condition ? update() : partial, for partial results without indices.
  Partial updateIf(Bool condition, Partial partial,
                   function_ref<Partial()> update) const;
  /// Reduces the lanes, a power of two of them, to one.
  Partial reduceLanes(Partial partial) const;

  /// Lays vectors of one size end to end, and takes them apart again.
  Value concatenate(ArrayRef<Value> vectors) const;
  Values separate(Value whole, int64_t lanes) const;

  bool hasIndices() const { return indexType != nullptr; }
  /// Whether visiting a tap twice does no harm.
  bool mayRepeatTaps() const;
  /// Whether a long run of taps loses accuracy.
  bool roundsAsItGoes() const { return combiner == Combiner::AddF; }

  IRBuilder &b;

private:
  friend class Accumulator;

  /// Views a wide vector as 2-D, a register to a row, and back. Left whole,
  /// LLVM spends shuffles on packing its masks, and carries odd sizes through a
  /// loop as scalars.
  Value split(Value vector) const;
  Value join(Value vector) const;
  Value encode(Value values) const;
  /// Whether `challenger`, a later tap, takes the place of `holder`.
  Value beats(Value challenger, Value holder) const;

  const CpuTarget &target;
  mutable ReduceWindowOp op;
  Type stateType;
  Type indexType;
  /// The combiner of states.
  Combiner combiner;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_REDUCER_H
