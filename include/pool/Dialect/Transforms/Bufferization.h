// Bufferization of the core ops.

#ifndef POOL_DIALECT_TRANSFORMS_BUFFERIZATION_H
#define POOL_DIALECT_TRANSFORMS_BUFFERIZATION_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pool {

void registerBufferizableOpInterfaceExternalModels(DialectRegistry &registry);

} // namespace mlir::pool

#endif // POOL_DIALECT_TRANSFORMS_BUFFERIZATION_H
