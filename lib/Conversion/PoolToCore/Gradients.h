// Converts the gradient ops to core ops.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_GRADIENTS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_GRADIENTS_H

#include "Conversion/PoolToCore/Patterns.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// Emits the core ops for the gradient `op`, and returns the last of them. That
/// one writes the result to `empty`. `geometry` has the axes of the forward op.
Operation *convertGradient(IRBuilder &b, FrontOpInterface op,
                           const Geometry &geometry, Value empty,
                           GatherFor gatherFor);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_GRADIENTS_H
