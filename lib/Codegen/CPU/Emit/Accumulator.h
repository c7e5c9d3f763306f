// Combines a stream of taps in straight-line code. Seeing several at once lets
// it share the tests for NaN between them.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_ACCUMULATOR_H
#define POOL_LIB_CODEGEN_CPU_EMIT_ACCUMULATOR_H

#include "Codegen/CPU/Emit/Reducer.h"

namespace mlir::pool {

class Accumulator {
public:
  Accumulator(const Reducer &reducer, int64_t lanes)
      : reducer(reducer), b(reducer.b), lanes(lanes) {}

  /// Adds the tap numbered `index` to the lanes in `valid`.
  void add(Value states, Int index = 0, Bool valid = true);
  /// Adds taps that come after all that were added so far.
  void add(Partial partial);
  /// Goes on from `partial`, in place of all that was added so far.
  void resume(Partial partial);
  Partial get();
  bool isEmpty() const { return !best.value; }

  const Reducer &getReducer() const { return reducer; }
  int64_t getLanes() const { return lanes; }

private:
  void addValue(Value value);
  void addWithIndex(Value value, Value index, Value valid);
  void testForNaN(Value lhs, Value rhs);

  /// Whether to do `maximumf` or `minimumf` by parts, as x86 needs.
  bool emulatesIeee() const;

  const Reducer &reducer;
  IRBuilder &b;
  int64_t lanes;
  Partial best;
  bool mayHaveNoWinner = false;
  /// A tap that has not been tested for NaN, and the lanes that have seen none.
  Value untested, ordered;
  /// Holds the sign of the result in its top bit.
  Value signs;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_ACCUMULATOR_H
