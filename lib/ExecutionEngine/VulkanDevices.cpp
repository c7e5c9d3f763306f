#include "ExecutionEngine/VulkanDevices.h"

#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <mutex>
#include <unistd.h>

namespace mlir::pool {

llvm::Error toError(const char *message) {
  return message ? llvm::createStringError(Twine(message))
                 : llvm::Error::success();
}

bool isForkedChild() {
  static const pid_t firstUser = getpid();
  return getpid() != firstUser;
}

llvm::Error refuseForkedChild() {
  return toError(isForkedChild() ? "Vulkan cannot be used in a child that "
                                   "was forked after its first use"
                                 : nullptr);
}

bool isUsable(const SharedDevice &device) {
  return device && !poolVulkanIsDeviceLost(device.get());
}

int getNumber(const SharedDevice &device) {
  return poolVulkanGetDeviceInfo(device.get())->number;
}

namespace {
struct OpenDevices {
  std::mutex mutex;
  llvm::StringMap<SharedDevice> byChoice;
  std::atomic<bool> wasAsked = false;
};
} // namespace

/// This is never destroyed: when the process exits, the driver may have been
/// unloaded before a static destructor could close its devices.
static OpenDevices &getOpenDevices() {
  static auto &devices = *new OpenDevices;
  return devices;
}

llvm::Error finishAllDevices() {
  OpenDevices &devices = getOpenDevices();
  // Asking whether this is a forked child would count as a use of Vulkan.
  if (!devices.wasAsked || isForkedChild())
    return llvm::Error::success();
  std::lock_guard lock(devices.mutex);
  for (const auto &entry : devices.byChoice)
    if (isUsable(entry.second))
      if (const char *problem = poolVulkanFinish(entry.second.get()))
        return toError(problem);
  return llvm::Error::success();
}

llvm::Expected<SharedDevice> getDevice(StringRef choice) {
  if (llvm::Error error = refuseForkedChild())
    return error;
  OpenDevices &devices = getOpenDevices();
  std::lock_guard lock(devices.mutex);
  devices.wasAsked = true;
  SharedDevice &device = devices.byChoice[choice];
  if (isUsable(device))
    return device;
  device.reset();
  PoolVulkanDevice *opened = nullptr;
  if (const char *problem = poolVulkanOpenDevice(
          choice.empty() ? nullptr : choice.str().c_str(), &opened))
    return toError(problem);
  SharedDevice found = shareHandle(opened, poolVulkanCloseDevice);
  // Several choices may name one device, whose buffers must then serve all.
  for (const auto &other : devices.byChoice)
    if (isUsable(other.second) && getNumber(other.second) == getNumber(found))
      found = other.second;
  return device = found;
}

} // namespace mlir::pool
