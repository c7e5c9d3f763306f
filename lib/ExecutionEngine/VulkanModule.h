// A module that runs on the Vulkan runtime.

#ifndef POOL_LIB_EXECUTIONENGINE_VULKANMODULE_H
#define POOL_LIB_EXECUTIONENGINE_VULKANMODULE_H

#include "Target/Bundle/Bundle.h"
#include "mlir/IR/BuiltinOps.h"
#include "pool-c/Vulkan.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <mutex>

namespace mlir::pool {

/// A call that loses the device fails. The next one opens it again.
class VulkanModule {
public:
  /// Lowers `module` for the device that `choice` names, or for the default one
  /// if that is empty.
  LogicalResult load(ModuleOp module, StringRef choice);

  llvm::Error getResultSizes(const std::string &function,
                             ArrayRef<PoolArray> arguments,
                             int64_t *sizes) const;
  llvm::Error run(const std::string &function, ArrayRef<PoolArray> arguments,
                  ArrayRef<PoolArray> results) const;

private:
  /// The kernels, on a device that is not known to be lost.
  llvm::Expected<std::shared_ptr<PoolVulkanBundle>> getLoaded() const;

  std::string deviceChoice;
  Bundle files;

  /// Guards the two below. Calls that still run on a lost device share them.
  mutable std::mutex mutex;
  mutable std::shared_ptr<PoolVulkanDevice> device;
  mutable std::shared_ptr<PoolVulkanBundle> loaded;
};

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_VULKANMODULE_H
