// Runs object code in this process.

#ifndef POOL_LIB_EXECUTIONENGINE_CPURUNNER_H
#define POOL_LIB_EXECUTIONENGINE_CPURUNNER_H

#include "ExecutionEngine/Runner.h"

#include <memory>

namespace mlir::pool {

/// Fails if `object` is not from `compileForJit`, or if this CPU or this
/// process lacks something that it needs.
llvm::Expected<std::unique_ptr<Runner>>
loadOnCpu(ArrayRef<FunctionSignature> signatures, const ObjectCode &object);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_CPURUNNER_H
