// How taps are combined, whatever the loop nest around them.
//
// Taps are combined as "states": values of a type that the CPU combines
// quickly. That is the op's accumulator type, except for maxima and minima of
// narrow floats, and where taps are packed with their indices.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_REDUCER_H
#define POOL_LIB_CODEGEN_CPU_EMIT_REDUCER_H

#include "Codegen/CPU/CpuTarget.h"
#include "Codegen/CPU/Schedule/Schedule.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool::cpu {

/// A partial result: the reduction of some taps, with one window in each lane.
struct Partial {
  /// A vector of states.
  Value value;
  /// The index of the winning tap, counted from the window's start, or -1 if
  /// there is no winner yet. Null unless the op has indices or `ties`.
  Value index;
};

/// Converts between an op's elements and states, and moves partial results
/// through control flow. `Accumulator` does the combining.
class Reducer {
public:
  Reducer(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
          const Nest &nest, const Schedule &schedule);

  /// The element type of `Partial::value` for `op`.
  static Type getStateType(ReduceWindowOp op, const Schedule &schedule);
  Type getStateType() const { return stateType; }

  /// Turns the `elements` of each input into states, by way of the op's
  /// prologue. If indices are packed, those follow as a last element.
  Value prepare(ValueRange elements) const;
  /// Whether `prepare` returns the elements of the first input.
  bool isPrepareIdentity() const;
  /// Turns the states of `partial` into values of the op's accumulator type,
  /// and unpacks any indices. `mayBeEmpty` says whether a lane may have had no
  /// tap.
  Partial conclude(Partial partial, bool mayBeEmpty) const;
  /// The reduction of no taps.
  Partial getEmpty(int64_t lanes) const;

  /// Emits a loop over `range` that carries a partial result through `body`.
  Partial carry(Interval range, Int step, Partial initial,
                function_ref<Partial(Int, Partial)> body) const;
  /// Emits `condition ? update() : partial`. The op must have no indices.
  Partial updateIf(Bool condition, Partial partial,
                   function_ref<Partial()> update) const;
  /// Reduces `partial`, which has a power of two of columns, to one column of
  /// `channels` lanes.
  Partial reduceLanes(Partial partial, int64_t channels) const;

  /// Lays vectors of states, all of one size, end to end.
  Value concatenate(ArrayRef<Value> vectors) const;
  /// Cuts a vector of states into vectors of `lanes` each.
  Values separate(Value whole, int64_t lanes) const;

  /// Whether partial results track which tap won, for indices or for `ties`.
  bool hasIndices() const { return indexType != nullptr; }
  /// Whether the states hold those indices themselves, and not
  /// `Partial::index`.
  bool packsIndices() const { return packs; }
  /// Whether combining a tap twice leaves the result unchanged.
  bool mayRepeatTaps() const;
  /// Whether each step rounds, so that a long run of taps loses accuracy.
  bool isFloatSum() const { return combiner == Combiner::AddF; }

  IRBuilder &b;

private:
  friend class Accumulator;

  /// Reshapes a vector of several registers to 2-D, with a register in each
  /// row. If it stayed 1-D, LLVM would spend shuffles on packing its masks, and
  /// would carry odd sizes through a loop as scalars. Null stays null.
  Value split(Value vector) const;
  /// Reshapes a result of `split` to 1-D again. Null stays null.
  Value join(Value vector) const;
  /// Turns values of the op's accumulator type into states.
  Value encode(Value values) const;
  /// Whether `challenger`, a later tap, takes the place of `holder`.
  Value beats(Value challenger, Value holder) const;
  /// Combines two partial results with indices, whose taps are in any order.
  Partial pickWinners(Partial first, Partial second) const;

  const CpuTarget &target;
  mutable ReduceWindowOp op;
  Type stateType;
  Type indexType;
  /// The combiner of states, which is an integer one if they are integer keys.
  Combiner combiner;
  bool packs;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_REDUCER_H
