// A module that runs on the Vulkan runtime.

#ifndef POOL_LIB_EXECUTIONENGINE_VULKANMODULE_H
#define POOL_LIB_EXECUTIONENGINE_VULKANMODULE_H

#include "mlir/IR/BuiltinOps.h"
#include "pool-c/Vulkan.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

class VulkanModule {
public:
  VulkanModule() = default;
  VulkanModule(const VulkanModule &) = delete;
  VulkanModule &operator=(const VulkanModule &) = delete;
  ~VulkanModule();

  /// Lowers `module` for the device that `choice` names, or for the default one
  /// if that is empty.
  LogicalResult load(ModuleOp module, StringRef choice);

  llvm::Error getResultSizes(const std::string &function,
                             ArrayRef<PoolArray> arguments,
                             int64_t *sizes) const;
  llvm::Error run(const std::string &function, ArrayRef<PoolArray> arguments,
                  ArrayRef<PoolArray> results) const;

private:
  PoolVulkanBundle *bundle = nullptr;
};

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_VULKANMODULE_H
