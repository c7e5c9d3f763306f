#include "Codegen/CPU/Schedule/TileSizes.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Codegen/CPU/Schedule/Scratch.h"

namespace mlir::pool {

/// The input that a tile reads, when an op is cut up for threads.
static constexpr int64_t kTileBytes = 64 << 10;
/// The rows that a core reads side by side at full speed.
static constexpr int64_t kStreamedRows = 8;

static int64_t get(Int typical) { return *typical.getConstant(); }

/// At most `most` rows, and no sliver of a tile at the end.
static int64_t splitRowsEvenly(const Problem &problem, int64_t most) {
  Int rows = problem.nest.rows().output;
  if (!rows.getConstant())
    return most;
  return (rows <= most).isTrue() ? 0 : get(ceilDiv(rows, ceilDiv(rows, most)));
}

/// Cuts the outermost of the rows, the columns and the channels that is enough.
static void chooseTileForThreads(const Problem &problem, Schedule &schedule) {
  const Nest &nest = problem.typical;
  Int channelBytes = problem.elementBytes;
  for (const Axis &axis : nest.axes)
    channelBytes =
        min(channelBytes * max(axis.input / axis.output, 1), kTileBytes);
  Int columnBytes = channelBytes * nest.channels;
  Int rowBytes = min(columnBytes, 2 * kTileBytes) * nest.columns().output;
  auto fit = [](Int bytes, int64_t multiple) {
    return get(max(kTileBytes / bytes / multiple, 1) * multiple);
  };

  schedule.tileRows = splitRowsEvenly(
      problem,
      fit(rowBytes,
          schedule.strategy == CpuStrategy::Direct ? schedule.unroll : 1));
  // Narrower tiles cost speed, so they are only for ops with few rows.
  Int rows = 1;
  for (const Axis &axis : nest.allButColumns())
    rows = min(rows * axis.output, 16);
  if (rows.is(16) || (rowBytes <= kTileBytes).isTrue())
    return;
  int64_t step = schedule.getVectorColumns(nest);
  schedule.tileColumns =
      fit(columnBytes, schedule.strategy == CpuStrategy::Rolling
                           ? step * schedule.unroll
                           : step);
  if (schedule.along == LaneAxis::Channels &&
      ((columnBytes > kTileBytes) & (nest.columns().output < 4)).isTrue())
    schedule.tileChannels = fit(channelBytes, schedule.lanes);
}

static bool hasWholeVectorsOfChannels(const Problem &problem,
                                      const Schedule &schedule) {
  return schedule.along == LaneAxis::Channels &&
         (problem.nest.channels % schedule.lanes).is(0);
}

static void chooseRollingTile(const Problem &problem, Schedule &schedule) {
  chooseTileForThreads(problem, schedule);
  // Whole columns are fastest, if the channels give the threads enough to
  // share.
  if (hasWholeVectorsOfChannels(problem, schedule) && problem.staysInCache() &&
      (problem.nest.channels >= 4 * schedule.lanes).isTrue()) {
    schedule.tileRows = schedule.tileColumns = 0;
    schedule.tileChannels = schedule.lanes;
    return;
  }
  // Each tile reads the rows that it shares with the one above again.
  int64_t shared = getPhases(problem.nest.rows()).front().getLag();
  if (schedule.along == LaneAxis::Channels)
    schedule.tileRows = splitRowsEvenly(
        problem,
        std::max(kStreamedRows / (problem.staysInCache() ? 1 : 2), 2 * shared));
  else if (schedule.tileRows)
    schedule.tileRows = splitRowsEvenly(
        problem, std::max({schedule.tileRows, kStreamedRows, 16 * shared}));
}

static void chooseSeparableTile(const Problem &problem, Schedule &schedule) {
  const Axis &rows = problem.typical.rows();
  int64_t columns = schedule.getVectorColumns(problem.nest);
  if (hasWholeVectorsOfChannels(problem, schedule))
    schedule.tileChannels = schedule.lanes;
  if (!problem.nest.columns().getExtent().getConstant() ||
      !problem.nest.columns().stride.getConstant()) {
    // The kernel takes as many of these rows at once as fit.
    schedule.tileRows = 32;
    schedule.tileColumns =
        std::max<int64_t>(1024 / schedule.lanes * columns, 32);
    return;
  }

  auto fits = [&](int64_t bytes) {
    return ScratchRows(problem.op, problem.nest, schedule).bytes <= bytes;
  };
  // Fewer rows than this would share too little of a tall window.
  schedule.tileRows = get(min(min(rows.output, rows.window), 16));
  if (!fits(kMaxScratchBytes / 2)) {
    schedule.tileColumns = 1024 * columns;
    // Narrower tiles would mostly reduce their neighbours' columns.
    int64_t least = std::max(columns, get(problem.typical.columns().window));
    while (schedule.tileColumns / 2 >= least && !fits(kMaxScratchBytes / 2))
      schedule.tileColumns /= 2;
  }
  while (schedule.tileRows > 1 && !fits(kMaxScratchBytes))
    schedule.tileRows /= 2;
  while (schedule.tileColumns > columns && !fits(kMaxScratchBytes))
    schedule.tileColumns /= 2;
  while (schedule.tileRows < get(rows.output) &&
         fits(std::min(problem.target.l1Bytes, kMaxScratchBytes / 2)))
    ++schedule.tileRows;
  schedule.tileRows = splitRowsEvenly(problem, schedule.tileRows);
}

static void chooseBlockedTile(const Problem &problem, Schedule &schedule) {
  const Nest &nest = problem.typical;
  if (hasWholeVectorsOfChannels(problem, schedule))
    schedule.tileChannels = schedule.lanes;
  // A tile reads a window of rows, and one of columns, for its neighbours too.
  schedule.tileRows = splitRowsEvenly(
      problem, get(clamp(2 * nest.rows().window, 128, 1 << 20)));
  constexpr int64_t kTypicalRows = 16;
  int64_t stateBytes = problem.target.vectorBits / 8 / problem.native;
  Int columns = max(problem.target.l2Bytes / kTypicalRows /
                        (schedule.lanes * stateBytes) / nest.columns().stride,
                    2 * nest.columns().window);
  if (!(problem.nest.columns().output <= columns).isTrue())
    schedule.tileColumns = get(min(columns, 1 << 20));
}

void chooseTile(const Problem &problem, Schedule &schedule) {
  if (schedule.strategy == CpuStrategy::Blocked)
    chooseBlockedTile(problem, schedule);
  else if (schedule.strategy == CpuStrategy::Separable)
    chooseSeparableTile(problem, schedule);
  else if (schedule.strategy == CpuStrategy::Rolling)
    chooseRollingTile(problem, schedule);
  else
    chooseTileForThreads(problem, schedule);
}

} // namespace mlir::pool
