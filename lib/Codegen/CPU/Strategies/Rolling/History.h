// The partial results that the rolling strategy keeps from earlier rows.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_ROLLING_HISTORY_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_ROLLING_HISTORY_H

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/CPU/Emit/Span.h"

namespace mlir::pool::cpu {

/// Divides scratch memory into delay lines, one for each step of the reduction
/// down. A delay line returns the spans that it was given some rows earlier.
///
/// A short history shifts its rows by one slot in each step. All offsets are
/// constants then, so LLVM turns the memory into registers. A long history is a
/// ring buffer, in which nothing moves.
class History {
public:
  /// The vectors in `memory` have `lanes` elements each.
  History(const Buffer &memory, int64_t lanes, bool inRegisters)
      : memory(memory), lanes(lanes), inRegisters(inRegisters) {}

  /// Starts a strip that will keep `elements` elements in all.
  void reset(const Reducer &reducer, int64_t elements) const;

  /// Adds a delay line, and gives it `span` in the step numbered `time`.
  /// Returns what it was given each of `lags` steps earlier. The lags ascend.
  SmallVector<Span, 3> delay(const Span &span, ArrayRef<int64_t> lags,
                             Int time);

private:
  const Buffer &memory;
  const int64_t lanes;
  const bool inRegisters;
  /// The elements of `memory` that belong to delay lines so far.
  int64_t used = 0;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_ROLLING_HISTORY_H
