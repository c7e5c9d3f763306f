// The Vulkan devices that the JIT has opened.
//
// A `choice` is a device's number or part of its name. An empty one stands for
// the default device.

#ifndef POOL_LIB_EXECUTIONENGINE_VULKANDEVICES_H
#define POOL_LIB_EXECUTIONENGINE_VULKANDEVICES_H

#include "mlir/Support/LLVM.h"
#include "pool-c/Vulkan.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::pool {

using SharedDevice = std::shared_ptr<PoolVulkanDevice>;

/// Converts what a function of the runtime returns, which is null on success.
llvm::Error toError(const char *message);

/// Whether this process was forked from one that had used Vulkan. A driver does
/// not work in such a child, since its threads are gone.
bool isForkedChild();
llvm::Error refuseForkedChild();

/// Shares `handle`, and calls `destroy` after its last use. A forked child
/// leaks it instead, since it must not call the driver.
template <typename Handle>
std::shared_ptr<Handle> shareHandle(Handle *handle, void (*destroy)(Handle *)) {
  return {handle, [destroy](Handle *unused) {
            if (!isForkedChild())
              destroy(unused);
          }};
}

/// Whether `device` is open, and has not been lost.
bool isUsable(const SharedDevice &device);

/// The number by which a `choice` can name `device`.
int getNumber(const SharedDevice &device);

/// Opens the device that `choice` names, or returns the one that is open
/// already.
llvm::Expected<SharedDevice> getDevice(StringRef choice);

/// Waits for the work that is queued on any open device.
llvm::Error finishAllDevices();

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_VULKANDEVICES_H
