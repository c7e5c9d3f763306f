#include "Codegen/CPU/Schedule/VectorWidths.h"

#include <numeric>

namespace mlir::pool::cpu {

/// The most registers and lanes that a dynamic number of channels is assumed to
/// fill. Wider vectors would be mostly idle if the channels turn out to be few.
static constexpr int64_t kDynamicChannelRegisters = 4,
                         kDynamicChannelLanes = 64;

/// The registers in a vector that no loop over taps carries. A second one
/// halves the overhead of the loop over outputs, and more gain little.
static constexpr int64_t kStraightLineRegisters = 2;

/// The most registers in a vector along the columns of a dynamic shape, whose
/// rows may turn out short.
static constexpr int64_t kDynamicColumnRegisters = 2;

LaneRun LaneRun::ofGroups(const Problem &problem, int64_t count,
                          int64_t groupSize) {
  return {count * groupSize,
          static_cast<int64_t>(llvm::PowerOf2Ceil(count)) * groupSize,
          std::lcm(groupSize, problem.fullLanes)};
}

LaneRun LaneRun::ofOutputs(const Problem &problem, const Schedule &schedule) {
  int64_t channels = toInteger(problem.typical.channels);
  if (schedule.isAlongColumns() && !problem.nest.channels.getConstant())
    channels = 1;
  if (schedule.isAlongColumns())
    return ofGroups(problem, toInteger(problem.typical.columns().output),
                    /*groupSize=*/channels);
  if (!problem.nest.channels.getConstant())
    channels = std::min(kDynamicChannelRegisters * problem.registerLanes,
                        kDynamicChannelLanes);
  return ofGroups(problem, channels, /*groupSize=*/1);
}

int64_t countUsefulRegisters(const Problem &problem, int64_t most) {
  bool loopsOverTaps =
      !llvm::all_of(problem.nest.axes, std::mem_fn(&Axis::unrolled));
  // Indices take as many registers again, and more for their masks.
  if (loopsOverTaps && problem.op.getTieRule())
    return std::max(most / 2, kStraightLineRegisters);
  return loopsOverTaps ? most : kStraightLineRegisters;
}

Choices listWidths(const Problem &problem, LaneRun run, int64_t maxRegisters) {
  Choices widths = {std::min({run.step, run.coveringWidth, kMaxLanes})};
  int64_t widest = std::min(
      {maxRegisters * problem.registerLanes, run.coveringWidth, kMaxLanes});
  // Dynamic sizes bring branches, and LLVM takes a vector through a branch as
  // scalars unless its size is a power of two. So there the width doubles.
  bool doubles = !problem.hasStaticOutput();
  for (int64_t lanes = 2 * run.step; lanes <= widest;
       lanes += doubles ? lanes : run.step)
    widths.push_back(lanes);
  return widths;
}

Choices listOutputWidths(const Problem &problem, const Schedule &schedule,
                         int64_t maxRegisters) {
  if (schedule.isAlongColumns() && !problem.hasStaticOutput())
    maxRegisters = std::min(maxRegisters, kDynamicColumnRegisters);
  return listWidths(problem, LaneRun::ofOutputs(problem, schedule),
                    maxRegisters);
}

} // namespace mlir::pool::cpu
