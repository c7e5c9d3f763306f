// What the lowerings need of a linalg op's maps, beyond what its verifier asks.

#ifndef POOL_LIB_SUPPORT_INDEXINGMAPS_H
#define POOL_LIB_SUPPORT_INDEXINGMAPS_H

#include "mlir/IR/Operation.h"

namespace mlir::pool {

/// Reports a linalg op under `root` that divides an index by zero or less.
/// Upstream's utilities return nothing for such a map, or crash.
LogicalResult verifyIndexingMaps(Operation *root);

} // namespace mlir::pool

#endif // POOL_LIB_SUPPORT_INDEXINGMAPS_H
