// A Vulkan device with one queue. Failures are exceptions, up to the C API.

#ifndef POOL_LIB_RUNTIME_VULKAN_DEVICE_H
#define POOL_LIB_RUNTIME_VULKAN_DEVICE_H

#include "pool-c/Vulkan.h"

#include <vulkan/vulkan_raii.hpp>

#include <atomic>
#include <functional>
#include <mutex>

namespace pool::vulkan {

using Commands = vk::raii::CommandBuffer;

class Device {
public:
  explicit Device(const char *choice);
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  /// Runs what `record` writes, waits for it, and returns its time in seconds.
  double submit(const std::function<void(const Commands &)> &record);
  /// Makes all that came before visible to all that follows.
  static void putBarrier(const Commands &commands);
  /// Throws what the validation layers have said since the last call, if
  /// anything.
  void reportFindings();

private:
  void createInstance();
  void choosePhysicalDevice(const std::string &choice);
  void describe();

  std::mutex findingsMutex;
  std::string findings;
  vk::raii::Context context;
  vk::raii::Instance instance = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger = nullptr;

public:
  vk::raii::PhysicalDevice physical = nullptr;
  vk::raii::Device handle = nullptr;
  vk::PhysicalDeviceProperties properties;
  /// All false if the device has none.
  vk::PhysicalDeviceFloatControlsProperties floatControls;
  PoolVulkanDeviceInfo info = {};
  size_t maxAllocationBytes = 0;
  /// The allocations that exist. A device may allow as few as 4096.
  std::atomic<uint32_t> allocations = 0;
  /// The most loop iterations that a thread may make.
  int64_t maxLoopSteps = INT64_MAX;
  /// Whether the driver has reported `VK_ERROR_DEVICE_LOST`, which is final.
  std::atomic<bool> isLost = false;

private:
  std::mutex queueMutex;
  vk::raii::Queue queue = nullptr;
  vk::raii::CommandPool commandPool = nullptr;
  vk::raii::QueryPool timestamps = nullptr;
  uint32_t timestampBits = 0;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_DEVICE_H
