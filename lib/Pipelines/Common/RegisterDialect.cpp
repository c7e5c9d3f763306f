#include "pool/InitAll.h"

#include "pool/Dialect/IR/Pool.h"
#include "pool/Dialect/TransformOps/TransformOps.h"
#include "pool/Dialect/Transforms/Bufferization.h"
#include "pool/Dialect/Transforms/Tiling.h"

namespace mlir::pool {

void registerPoolDialect(DialectRegistry &registry) {
  registry.insert<PoolDialect>();
  registerBufferizableOpInterfaceExternalModels(registry);
  registerTilingInterfaceExternalModels(registry);
  registerTransformDialectExtension(registry);
}

} // namespace mlir::pool
