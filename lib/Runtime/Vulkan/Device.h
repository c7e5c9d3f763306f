// A Vulkan device with one compute queue. Everything in this folder reports a
// failure by throwing, and CAPI.cpp catches it.

#ifndef POOL_LIB_RUNTIME_VULKAN_DEVICE_H
#define POOL_LIB_RUNTIME_VULKAN_DEVICE_H

#include "Runtime/Vulkan/Memory.h"
#include "pool-c/Vulkan.h"

#include <atomic>
#include <functional>
#include <mutex>

namespace pool::vulkan {

using Commands = vk::raii::CommandBuffer;

class Device {
public:
  /// `choice` is as in `poolVulkanOpenDevice`.
  explicit Device(const char *choice);
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  /// Submits the commands that `record` records, waits for them, and returns
  /// their time in seconds, or NaN if the device has no timestamps.
  double submit(const std::function<void(const Commands &)> &record);
  /// Records a barrier that makes all earlier writes visible to later commands
  /// and to the host.
  static void putBarrier(const Commands &commands);
  /// Throws if the validation layers have reported anything since the last
  /// call.
  void reportFindings();

private:
  void createInstance();
  void choosePhysicalDevice(const std::string &choice);
  void readProperties();

  std::mutex findingsMutex;
  std::string findings;
  vk::raii::Context context;
  vk::raii::Instance instance = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger = nullptr;

public:
  vk::raii::PhysicalDevice physical = nullptr;
  vk::raii::Device handle = nullptr;
  vk::PhysicalDeviceProperties properties;
  /// All false if the device lacks VK_KHR_shader_float_controls.
  vk::PhysicalDeviceFloatControlsProperties floatControls;
  PoolVulkanDeviceInfo info = {};
  size_t maxAllocationBytes = 0;
  /// The number of live allocations. A device may allow as few as 4096.
  std::atomic<uint32_t> allocations = 0;
  /// The most loop iterations that the driver lets one thread of a kernel make.
  int64_t maxLoopSteps = INT64_MAX;
  /// Whether the driver has reported `VK_ERROR_DEVICE_LOST`, which is final.
  std::atomic<bool> isLost = false;
  AllocationCache cache{*this};

private:
  std::mutex queueMutex;
  vk::raii::Queue queue = nullptr;
  vk::raii::CommandPool commandPool = nullptr;
  vk::raii::QueryPool timestamps = nullptr;
  uint32_t timestampBits = 0;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_DEVICE_H
