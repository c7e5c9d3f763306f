// Combines a sequence of taps in straight-line code. It sees several taps at
// once, which lets it share the tests for NaN between them.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_ACCUMULATOR_H
#define POOL_LIB_CODEGEN_CPU_EMIT_ACCUMULATOR_H

#include "Codegen/CPU/Emit/Reducer.h"

namespace mlir::pool::cpu {

class Accumulator {
public:
  Accumulator(const Reducer &reducer, int64_t lanes)
      : reducer(reducer), b(reducer.b), lanes(lanes) {}

  /// Adds one tap to the lanes in `valid`. `index` is the tap's index, counted
  /// from the start of the window, and matters only if the op has indices.
  void add(Value states, Int index = 0, Bool valid = true);
  /// Adds the reduction of taps that come after all that were added so far.
  void add(Partial partial);
  /// Drops all that was added so far, and continues from `partial`.
  void resume(Partial partial);
  /// Emits the reduction of all that was added.
  Partial get();
  bool isEmpty() const { return !best.value; }

  const Reducer &getReducer() const { return reducer; }
  int64_t getLanes() const { return lanes; }

private:
  void addValue(Value value);
  /// `valid` is null if all lanes have a tap.
  void addWithIndex(Value value, Value index, Value valid);
  void testForNaN(Value lhs, Value rhs);

  /// Whether the combiner is `maximumf` or `minimumf` on a CPU that lacks them.
  /// The value, the sign of zero and NaN are then tracked separately.
  bool emulatesIeee() const;

  const Reducer &reducer;
  IRBuilder &b;
  int64_t lanes;
  /// The reduction so far, with its vectors split into registers.
  Partial best;
  /// Whether some lane of `best` may not have seen a tap yet.
  bool mayHaveNoWinner = false;

  // The parts of an emulated `maximumf` or `minimumf`. Each may be null.

  /// A tap that has not been tested for NaN yet.
  Value untested;
  /// The mask of the lanes in which no tested tap was NaN.
  Value ordered;
  /// Integers whose top bit is the sign of the result.
  Value signs;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_ACCUMULATOR_H
