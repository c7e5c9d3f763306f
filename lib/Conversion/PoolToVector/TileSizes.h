// Cuts an op into units of work that suit the caches and the threads.

#ifndef POOL_LIB_CONVERSION_POOLTOVECTOR_TILESIZES_H
#define POOL_LIB_CONVERSION_POOLTOVECTOR_TILESIZES_H

#include "Conversion/PoolToVector/CostModel.h"

namespace mlir::pool {

/// Sets the tile of `schedule`, which is otherwise complete.
void chooseTile(const Problem &problem, Schedule &schedule);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOVECTOR_TILESIZES_H
