// Runs a module on the reference interpreter. That generates no code, so this
// target has no artifact, and keeps the IR instead.

#ifndef POOL_LIB_EXECUTIONENGINE_REFERENCERUNNER_H
#define POOL_LIB_EXECUTIONENGINE_REFERENCERUNNER_H

#include "ExecutionEngine/Runner.h"
#include "mlir/IR/BuiltinOps.h"

#include <memory>

namespace mlir::pool {

/// The runner keeps `module` and its `context`. Returns null after a
/// diagnostic.
std::unique_ptr<Runner> loadReference(OwningOpRef<ModuleOp> module,
                                      std::shared_ptr<MLIRContext> context);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_REFERENCERUNNER_H
