// Memory on a device, and copies to and from it.

#ifndef POOL_LIB_RUNTIME_VULKAN_BUFFER_H
#define POOL_LIB_RUNTIME_VULKAN_BUFFER_H

#include "Runtime/Vulkan/Device.h"

#include <memory>

namespace pool::vulkan {

class Buffer {
public:
  Buffer(std::shared_ptr<Device> device, size_t bytes)
      : Buffer(std::move(device), bytes, /*onHost=*/false) {}

  void write(const void *data, size_t count);
  void read(void *data, size_t count, size_t offset = 0) const;
  /// Copies `count` bytes from `source`, and returns the time in seconds.
  double copyFrom(const Buffer &source, size_t count, size_t sourceOffset = 0,
                  size_t offset = 0);
  /// The size that is allocated for an array of `bytes`. Kernels read and write
  /// whole vectors, even at the end of an array.
  static size_t pad(size_t bytes) {
    return std::max<size_t>(
        (bytes + kVectorBytes - 1) / kVectorBytes * kVectorBytes, kVectorBytes);
  }

  const std::shared_ptr<Device> device;
  const size_t bytes;
  vk::Buffer getHandle() const { return *handle; }

private:
  /// The widest load or store of a kernel.
  static constexpr size_t kVectorBytes = 16;

  /// With `onHost`, the memory is mapped, to serve as a staging buffer.
  Buffer(std::shared_ptr<Device> device, size_t bytes, bool onHost);
  void checkRange(size_t offset, size_t count) const;

  /// Counts as one of the device's allocations for as long as it lives.
  struct Ticket {
    explicit Ticket(Device &device);
    Ticket(const Ticket &) = delete;
    Ticket &operator=(const Ticket &) = delete;
    ~Ticket() { --device.allocations; }
    Device &device;
  };

  Ticket ticket{*device};
  vk::raii::DeviceMemory memory = nullptr;
  vk::raii::Buffer handle = nullptr;
  void *mapped = nullptr;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_BUFFER_H
