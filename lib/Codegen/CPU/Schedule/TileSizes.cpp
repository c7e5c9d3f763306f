#include "Codegen/CPU/Schedule/TileSizes.h"

namespace mlir::pool::cpu {

/// The input that one tile should read: enough to outweigh the tile's set-up,
/// and little enough that the threads finish at about the same time.
static constexpr int64_t kTileBytes = 64 << 10;

/// An op with this many output rows, counted over all outer axes, keeps the
/// threads busy without narrower tiles, which are slower.
static constexpr int64_t kEnoughRowsForThreads = 16;

/// An op with this many output columns keeps the threads busy without tiles of
/// only some channels.
static constexpr int64_t kEnoughColumnsForThreads = 4;

int64_t splitRowsEvenly(const Problem &problem, int64_t most) {
  Int rows = problem.nest.rows().output;
  if (!rows.getConstant())
    return most;
  if ((rows <= most).isTrue())
    return 0;
  Int tiles = ceilDiv(rows, most);
  return toInteger(ceilDiv(rows, tiles));
}

bool hasWholeVectorsOfChannels(const Problem &problem,
                               const Schedule &schedule) {
  return schedule.isAlongChannels() &&
         (problem.nest.channels % schedule.lanes).is(0);
}

/// The bytes of input for each output element, capped at `kTileBytes`.
static int64_t getInputBytesPerOutput(const Problem &problem) {
  Int bytes = problem.elementBytes;
  for (const Axis &axis : problem.typical.axes)
    bytes = min(bytes * max(axis.input / axis.output, 1), kTileBytes);
  return toInteger(bytes);
}

static bool hasEnoughRowsForThreads(const Nest &nest) {
  Int rows = 1;
  for (const Axis &axis : nest.allButColumns())
    rows = min(rows * axis.output, kEnoughRowsForThreads);
  return rows.is(kEnoughRowsForThreads);
}

/// How many items of `itemBytes` fit in a tile, rounded down to a multiple of
/// `multiple`, but at least `multiple`.
static int64_t countItemsInTile(int64_t itemBytes, int64_t multiple) {
  return std::max<int64_t>(kTileBytes / itemBytes / multiple, 1) * multiple;
}

void chooseTileForThreads(const Problem &problem, Schedule &schedule,
                          TileMultiples multiples) {
  const Nest &nest = problem.typical;
  int64_t columns = toInteger(nest.columns().output);
  // The input that one channel, one column and one row of outputs stand for.
  // Any column larger than a tile has the same effect, so it is capped.
  int64_t channelBytes = getInputBytesPerOutput(problem);
  int64_t columnBytes = channelBytes * toInteger(nest.channels);
  int64_t rowBytes = std::min(columnBytes, 2 * kTileBytes) * columns;

  schedule.tileRows =
      splitRowsEvenly(problem, countItemsInTile(rowBytes, multiples.rows));
  if (rowBytes <= kTileBytes || hasEnoughRowsForThreads(nest))
    return;

  schedule.tileColumns = countItemsInTile(
      columnBytes, schedule.getVectorColumns(nest) * multiples.vectors);
  if (columnBytes <= kTileBytes || columns >= kEnoughColumnsForThreads)
    return;

  if (schedule.isAlongChannels())
    schedule.tileChannels = countItemsInTile(channelBytes, schedule.lanes);
}

} // namespace mlir::pool::cpu
