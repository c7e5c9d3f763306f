// Only code for static sizes can split an array that is too large for one
// binding. So a Vulkan function with dynamic sizes is compiled again for the
// sizes of each call that has such an array.

#ifndef POOL_LIB_EXECUTIONENGINE_SPECIALIZINGRUNNER_H
#define POOL_LIB_EXECUTIONENGINE_SPECIALIZINGRUNNER_H

#include "ExecutionEngine/VulkanRunner.h"
#include "mlir/IR/BuiltinOps.h"

#include <functional>
#include <memory>

namespace mlir::pool {

/// Parses the source again, applies the edit to it, and compiles and loads it.
using Recompile = std::function<llvm::Expected<std::unique_ptr<Runner>>(
    function_ref<void(ModuleOp)>)>;

/// Returns a runner that passes all other calls to `general`.
std::unique_ptr<Runner>
specializeForLargeArrays(std::unique_ptr<OnDeviceRunner> general,
                         Recompile recompile);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_SPECIALIZINGRUNNER_H
