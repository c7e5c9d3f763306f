// Converts chosen poolings to core ops, where they stand in the host's IR.

#ifndef POOL_LIB_GUEST_TOCORE_H
#define POOL_LIB_GUEST_TOCORE_H

#include "Conversion/PoolToCore/Patterns.h"
#include "Guest/TakenOps.h"
#include "pool/Conversion/LinalgToPool.h"

namespace mlir::pool::guest {

/// Converts the poolings in `taken` to core ops. One of TOSA or linalg that has
/// no core op stays, and with `remarks` gets a remark. For an op of the pool
/// dialect that is an error.
LogicalResult convertToCoreOps(TakenOps &taken, bool remarks,
                               GatherFor gatherFor);

/// Erases the constants, sizes and empty tensors in `taken` that are unused.
void eraseLeftovers(TakenOps &taken);

/// Lets the core ops in `taken` absorb the neighbours that `control` allows.
void fuseCoreOps(TakenOps &taken, const ControlAbsorptionFn &control);

} // namespace mlir::pool::guest

#endif // POOL_LIB_GUEST_TOCORE_H
