// The pieces from which a strategy lists the vector widths that it wants tried.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_VECTORWIDTHS_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_VECTORWIDTHS_H

#include "Codegen/CPU/Schedule/Problem.h"
#include "Codegen/CPU/Strategy.h"

namespace mlir::pool::cpu {

/// The most lanes that `#pool.cpu_schedule` allows.
inline constexpr int64_t kMaxLanes = 512;

/// A vector of more registers than this takes long to compile, and leaves too
/// few registers for the rest of the loop.
inline constexpr int64_t kMaxVectorRegisters = 8;

/// The elements that vectors are to cover, such as the channels of a column.
struct LaneRun {
  /// The number of elements in the run.
  int64_t length;
  /// A width that covers the whole run with one vector. Wider ones are useless.
  int64_t coveringWidth;
  /// The narrowest width that fills whole registers, with whole columns.
  int64_t step;

  /// A run of `count` groups of `groupSize` elements, where a vector must hold
  /// whole groups.
  static LaneRun ofGroups(const Problem &problem, int64_t count,
                          int64_t groupSize);
  /// The run of outputs along the lane axis of `schedule`.
  static LaneRun ofOutputs(const Problem &problem, const Schedule &schedule);
};

/// The registers that a vector can make good use of, up to `most`. A loop over
/// taps needs many, since each is an accumulator that hides the latency of the
/// others. Straight-line code, and code that tracks indices, need few.
int64_t countUsefulRegisters(const Problem &problem,
                             int64_t most = kMaxVectorRegisters);

/// Lists the multiples of `run.step` that take at most `maxRegisters`, but at
/// least the first. A run that is shorter than one step gets its covering
/// width.
Choices listWidths(const Problem &problem, LaneRun run, int64_t maxRegisters);

/// Lists the widths for vectors whose lanes are outputs.
Choices listOutputWidths(const Problem &problem, const Schedule &schedule,
                         int64_t maxRegisters);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_VECTORWIDTHS_H
