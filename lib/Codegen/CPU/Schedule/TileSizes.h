// Cuts an op into units of work that suit the caches and the threads.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_TILESIZES_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_TILESIZES_H

#include "Codegen/CPU/Schedule/CostModel.h"

namespace mlir::pool {

/// Sets the tile of `schedule`, which is otherwise complete.
void chooseTile(const Problem &problem, Schedule &schedule);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_TILESIZES_H
