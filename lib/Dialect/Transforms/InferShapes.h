// `--pool-infer-shapes`, for other passes.

#ifndef POOL_LIB_DIALECT_TRANSFORMS_INFERSHAPES_H
#define POOL_LIB_DIALECT_TRANSFORMS_INFERSHAPES_H

#include "mlir/IR/Operation.h"

namespace mlir::pool {

/// Folds sizes and refines types under `root`. Fails, after reporting it, if an
/// op turns out to be invalid.
LogicalResult inferShapes(Operation *root, bool refineFunctions);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_TRANSFORMS_INFERSHAPES_H
