#include "Runtime/Vulkan/Buffer.h"

#include <cstring>

namespace pool::vulkan {

/// The largest staging buffer. A longer copy to or from the host goes in parts.
static constexpr size_t kStagingBytes = 32 << 20;

/// Picks a memory type among those whose bit is set in `allowed`.
static uint32_t findMemoryType(const Device &device, uint32_t allowed,
                               bool onHost) {
  using Flag = vk::MemoryPropertyFlagBits;
  vk::MemoryPropertyFlags shared = Flag::eHostVisible | Flag::eHostCoherent;
  vk::PhysicalDeviceMemoryProperties types =
      device.physical.getMemoryProperties();
  // Staging memory should be cached, since the host reads uncached memory very
  // slowly. If the preferred kind is missing, any memory that both can see will
  // do.
  for (vk::MemoryPropertyFlags wanted :
       {onHost ? shared | Flag::eHostCached : Flag::eDeviceLocal, shared})
    for (uint32_t i = 0; i < types.memoryTypeCount; ++i)
      if ((allowed >> i & 1) &&
          (types.memoryTypes[i].propertyFlags & wanted) == wanted)
        return i;
  throw std::runtime_error("the device has no memory for buffers");
}

Buffer::Ticket::Ticket(Device &device) : device(device) {
  uint32_t most = device.properties.limits.maxMemoryAllocationCount;
  if (device.allocations++ < most)
    return;
  --device.allocations;
  throw std::runtime_error("out of memory: the device allows only " +
                           std::to_string(most) + " buffers at once");
}

Buffer::Buffer(std::shared_ptr<Device> owner, size_t bytes, bool onHost)
    : device(std::move(owner)), bytes(bytes) {
  if (bytes > device->maxAllocationBytes - kVectorBytes)
    throw std::runtime_error("out of memory: a buffer of " +
                             std::to_string(bytes) +
                             " bytes is more than the " +
                             std::to_string(device->maxAllocationBytes) +
                             " that the device allocates at once");
  using Usage = vk::BufferUsageFlagBits;
  handle = {device->handle,
            vk::BufferCreateInfo({}, pad(bytes),
                                 Usage::eStorageBuffer | Usage::eTransferSrc |
                                     Usage::eTransferDst)};
  vk::MemoryRequirements needs = handle.getMemoryRequirements();
  memory = {
      device->handle,
      vk::MemoryAllocateInfo(
          needs.size, findMemoryType(*device, needs.memoryTypeBits, onHost))};
  handle.bindMemory(*memory, 0);
  if (onHost)
    mapped = memory.mapMemory(0, VK_WHOLE_SIZE);
}

void Buffer::checkRange(size_t offset, size_t count) const {
  if (offset > bytes || count > bytes - offset)
    throw std::runtime_error("cannot move " + std::to_string(count) +
                             " bytes of a buffer of " + std::to_string(bytes));
}

double Buffer::copyFrom(const Buffer &source, size_t count, size_t sourceOffset,
                        size_t offset) {
  if (source.device != device || &source == this)
    throw std::runtime_error(
        "a copy needs two different buffers on one device");
  checkRange(offset, count);
  source.checkRange(sourceOffset, count);
  return device->submit([&](const Commands &commands) {
    if (count)
      commands.copyBuffer(*source.handle, *handle,
                          vk::BufferCopy(sourceOffset, offset, count));
  });
}

void Buffer::write(const void *data, size_t count) {
  checkRange(0, count);
  Buffer staging(device, std::min(count, kStagingBytes), /*onHost=*/true);
  for (size_t done = 0; done < count; done += staging.bytes) {
    size_t part = std::min(count - done, staging.bytes);
    std::memcpy(staging.mapped, static_cast<const char *>(data) + done, part);
    copyFrom(staging, part, 0, done);
  }
}

void Buffer::read(void *data, size_t count, size_t offset) const {
  checkRange(offset, count);
  Buffer staging(device, std::min(count, kStagingBytes), /*onHost=*/true);
  for (size_t done = 0; done < count; done += staging.bytes) {
    size_t part = std::min(count - done, staging.bytes);
    staging.copyFrom(*this, part, offset + done);
    std::memcpy(static_cast<char *>(data) + done, staging.mapped, part);
  }
}

} // namespace pool::vulkan
