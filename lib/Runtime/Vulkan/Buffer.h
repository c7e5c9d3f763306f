// Memory on a device, and copies to and from it.

#ifndef POOL_LIB_RUNTIME_VULKAN_BUFFER_H
#define POOL_LIB_RUNTIME_VULKAN_BUFFER_H

#include "Runtime/Vulkan/Device.h"

#include <memory>

namespace pool::vulkan {

class Buffer {
public:
  Buffer(std::shared_ptr<Device> device, size_t bytes)
      : Buffer(std::move(device), bytes, Place::Device) {}
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { device->cache.keep(std::move(allocation)); }

  /// Returns once `data` has been staged, and its copy is queued.
  void write(const void *data, size_t count);
  void read(void *data, size_t count, size_t offset = 0) const;
  /// Copies `count` bytes from `source`, and returns the time in seconds.
  double copyFrom(const Buffer &source, size_t count, size_t sourceOffset = 0);
  /// Like `copyFrom`, but does not wait.
  void enqueueCopyFrom(const Buffer &source, size_t count);
  /// The size that is allocated for an array of `bytes`. Kernels read and write
  /// whole vectors, even at the end of an array.
  static size_t pad(size_t bytes) {
    return std::max<size_t>(
        (bytes + kVectorBytes - 1) / kVectorBytes * kVectorBytes, kVectorBytes);
  }

  const std::shared_ptr<Device> device;
  const size_t bytes;
  vk::Buffer getHandle() const { return allocation->getHandle(); }

private:
  /// The widest load or store of a kernel.
  static constexpr size_t kVectorBytes = 16;

  Buffer(std::shared_ptr<Device> device, size_t bytes, Place place);
  void checkRange(size_t offset, size_t count) const;
  Work planCopy(const Buffer &source, size_t count, size_t sourceOffset,
                size_t offset) const;

  std::unique_ptr<Allocation> allocation;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_BUFFER_H
