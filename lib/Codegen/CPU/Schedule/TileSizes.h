// The pieces from which a strategy chooses its tile sizes.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_TILESIZES_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_TILESIZES_H

#include "Codegen/CPU/Schedule/Problem.h"

namespace mlir::pool::cpu {

/// What the sizes of a tile should be multiples of, so that a strategy's
/// unrolled loops have no remainder inside a tile.
struct TileMultiples {
  int64_t rows = 1;
  /// The number of vectors across, and not of columns.
  int64_t vectors = 1;
};

/// Sets tile sizes that give threads enough units of work. It cuts the rows,
/// and cuts the columns and then the channels only if that is not enough.
void chooseTileForThreads(const Problem &problem, Schedule &schedule,
                          TileMultiples multiples = {});

/// The value for `Schedule::tileRows` that cuts the rows into tiles of at most
/// `most`, all about equally tall. It is 0 if one tile holds all rows.
int64_t splitRowsEvenly(const Problem &problem, int64_t most);

/// Whether the vectors lie along the channels, and are known to divide them.
bool hasWholeVectorsOfChannels(const Problem &problem,
                               const Schedule &schedule);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_TILESIZES_H
