// Runs a bundle on a Vulkan device, through the runtime of pool-c/Vulkan.h.
//
// A `device` here is a device's number or part of its name. An empty one stands
// for the default device.

#ifndef POOL_LIB_EXECUTIONENGINE_VULKANRUNNER_H
#define POOL_LIB_EXECUTIONENGINE_VULKANRUNNER_H

#include "Codegen/GPU/GpuTarget.h"
#include "ExecutionEngine/Runner.h"

#include <memory>

namespace mlir::pool {

/// A runner that treats an array on the host as a case of one that may be on
/// the device, which the runtime copies there and back.
class OnDeviceRunner : public Runner {
public:
  llvm::Expected<ResultSizes>
  getResultSizes(size_t position, ArrayRef<PoolArray> arguments) const final;
  llvm::Error run(size_t position, ArrayRef<PoolArray> arguments,
                  ArrayRef<PoolArray> results) const final;
  /// Whether a valid call would use a buffer too large for one binding.
  virtual bool exceedsBinding(size_t position,
                              ArrayRef<PoolVulkanArray> arguments) const {
    return false;
  }

protected:
  using Runner::Runner;
};

/// Opens `device`, and returns its features and limits for the compiler.
llvm::Expected<GpuTarget> describeVulkanDevice(StringRef device);

/// Fails if `device` lacks something that a kernel of `bundle` needs. If a call
/// later loses the device, that call fails, and the next one opens it again.
llvm::Expected<std::unique_ptr<OnDeviceRunner>>
loadOnVulkan(ArrayRef<FunctionSignature> signatures, const Bundle &bundle,
             StringRef device);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_VULKANRUNNER_H
