// `TilingInterface` on `pool.reduce_window`.

#ifndef POOL_DIALECT_TRANSFORMS_TILING_H
#define POOL_DIALECT_TRANSFORMS_TILING_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pool {

void registerTilingInterfaceExternalModels(DialectRegistry &registry);

} // namespace mlir::pool

#endif // POOL_DIALECT_TRANSFORMS_TILING_H
