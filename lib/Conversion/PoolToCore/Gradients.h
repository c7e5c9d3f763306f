// The gradient ops as core ops.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_GRADIENTS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_GRADIENTS_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// Emits the core ops for `op`, and returns the last, which writes to `empty`.
Operation *convertGradient(IRBuilder &b, FrontOpInterface op,
                           const Geometry &geometry, Value empty);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_GRADIENTS_H
