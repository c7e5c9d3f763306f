// The dialect and the passes, for a stock `mlir-opt` to load.

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "pool/InitAll.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Pool", POOL_VERSION,
          [](mlir::DialectRegistry *registry) {
            mlir::pool::registerPoolDialect(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Pool", POOL_VERSION,
          mlir::pool::registerPoolPasses};
}
