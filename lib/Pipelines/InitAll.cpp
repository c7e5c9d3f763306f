#include "pool/InitAll.h"

#include "pool/Conversion/Passes.h"
#include "pool/Dialect/IR/Pool.h"
#include "pool/Dialect/TransformOps/TransformOps.h"
#include "pool/Dialect/Transforms/Bufferization.h"
#include "pool/Dialect/Transforms/Passes.h"
#include "pool/Dialect/Transforms/Tiling.h"
#include "pool/Pipelines/Pipelines.h"

namespace mlir::pool {

void registerPoolDialect(DialectRegistry &registry) {
  registry.insert<PoolDialect>();
  registerBufferizableOpInterfaceExternalModels(registry);
  registerTilingInterfaceExternalModels(registry);
  registerTransformDialectExtension(registry);
}

void registerPoolPasses() {
  registerPoolConversionPasses();
  registerPoolTransformsPasses();
  registerPoolPipelines();
}

} // namespace mlir::pool
