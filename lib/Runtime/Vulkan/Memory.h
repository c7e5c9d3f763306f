// Allocations of a device's memory, and a cache that lets calls reuse them. On
// a discrete GPU, an allocation takes far longer than a typical kernel.

#ifndef POOL_LIB_RUNTIME_VULKAN_MEMORY_H
#define POOL_LIB_RUNTIME_VULKAN_MEMORY_H

#include <vulkan/vulkan_raii.hpp>

#include <memory>
#include <mutex>
#include <vector>

namespace pool::vulkan {

class Device;

/// Memory on the host is mapped, and serves to stage copies.
enum class Place { Device, Host };

/// A Vulkan buffer with its own memory. It must not outlive its device.
class Allocation {
public:
  Allocation(Device &device, size_t bytes, Place place);

  const size_t bytes;
  const Place place;
  vk::Buffer getHandle() const { return *handle; }
  /// Null unless the place is the host.
  void *getMapped() const { return mapped; }
  /// The cache does not hand this allocation out while the result lives.
  std::shared_ptr<const void> claim();
  bool isClaimed() const { return !claimed.expired(); }

private:
  /// Counts as one of the device's allocations for as long as it lives.
  struct Ticket {
    explicit Ticket(Device &device);
    Ticket(const Ticket &) = delete;
    Ticket &operator=(const Ticket &) = delete;
    ~Ticket();
    Device &device;
  };

  Ticket ticket;
  vk::raii::DeviceMemory memory = nullptr;
  vk::raii::Buffer handle = nullptr;
  void *mapped = nullptr;
  std::weak_ptr<const void> claimed;
};

/// Keeps the allocations that were in use most recently. Any number of threads
/// may use it at once.
class AllocationCache {
public:
  explicit AllocationCache(Device &device);

  /// An allocation of at least `bytes`, with any contents. If a new one fails,
  /// this waits for the queue, frees all that are idle, and tries once more.
  std::unique_ptr<Allocation> take(size_t bytes, Place place);
  /// Keeps `allocation` for reuse. Work in the queue may still use it. If it is
  /// on the host, that work must have claimed it.
  void keep(std::unique_ptr<Allocation> allocation);

private:
  Device &device;
  std::mutex mutex;
  /// The one that was kept last comes last.
  std::vector<std::unique_ptr<Allocation>> idle;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_MEMORY_H
