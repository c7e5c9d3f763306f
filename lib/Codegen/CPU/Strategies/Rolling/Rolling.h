// The rolling strategy walks down a strip of columns, and loads each input row
// once for each strip of a tile:
//
//   for each strip of `unroll` vectors:
//     for row:
//       load the strip's span of the input rows that are new to this window
//       reduce across it, with shuffles
//       reduce down, with partial results kept from earlier rows (the history)
//       finish and store
//
// Both reductions double the length of a run of taps with each step. Nothing is
// ever subtracted, so an output depends on its own window alone.
//
// Rolling.cpp has the strategy's needs and candidates, Cost.cpp its cost,
// Emit.cpp the loop nest, and History.h the partial results of earlier rows.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_ROLLING_ROLLING_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_ROLLING_ROLLING_H

#include "Codegen/CPU/Emit/Kernel.h"
#include "Codegen/CPU/Schedule/CostModel.h"

namespace mlir::pool::cpu {

/// The vectors that a strip holds at a time. The window must be constant.
struct RollingLayout {
  RollingLayout(const Nest &nest, const Schedule &schedule);

  /// Whether the history is small enough to stay in registers. Otherwise it is
  /// kept in ring buffers in memory.
  bool keepsHistoryInRegisters(const CpuTarget &target, Type stateType) const;

  /// The elements of scratch memory for the history. That is twice its size,
  /// since each ring buffer is rounded up to a power of two of rows.
  int64_t getScratchElements() const { return 2 * historyVectors * lanes; }

  /// Whether each input row is reduced across first, and the results are then
  /// reduced down. With a row stride over 1 the other order is used, since
  /// reducing down first leaves fewer rows to reduce across.
  bool reducesAcrossFirst;
  /// The vectors in one input row of a strip.
  int64_t spanVectors;
  /// The vectors that are kept from earlier rows.
  int64_t historyVectors;
  /// The steps at the top of a strip that only fill the history.
  int64_t warmUpRows;
  int64_t lanes;
};

Cost estimateRollingCost(const CostTerms &terms);

void emitRolling(const Kernel &kernel);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_ROLLING_ROLLING_H
