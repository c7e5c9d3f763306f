#include "Runtime/Vulkan/Buffer.h"

#include <cstring>

namespace pool::vulkan {

/// The largest staging buffer. A longer copy to or from the host goes in parts.
static constexpr size_t kStagingBytes = 32 << 20;

Buffer::Buffer(std::shared_ptr<Device> owner, size_t bytes, Place place)
    : device(std::move(owner)), bytes(bytes) {
  if (bytes > device->maxAllocationBytes - kVectorBytes)
    throw std::runtime_error("out of memory: a buffer of " +
                             std::to_string(bytes) +
                             " bytes is more than the " +
                             std::to_string(device->maxAllocationBytes) +
                             " that the device allocates at once");
  allocation = device->cache.take(pad(bytes), place);
}

void Buffer::checkRange(size_t offset, size_t count) const {
  if (offset > bytes || count > bytes - offset)
    throw std::runtime_error("cannot move " + std::to_string(count) +
                             " bytes of a buffer of " + std::to_string(bytes));
}

Work Buffer::planCopy(const Buffer &source, size_t count, size_t sourceOffset,
                      size_t offset) const {
  if (source.device != device || &source == this)
    throw std::runtime_error(
        "a copy needs two different buffers on one device");
  checkRange(offset, count);
  source.checkRange(sourceOffset, count);
  return {[from = source.getHandle(), to = getHandle(),
           range = vk::BufferCopy(sourceOffset, offset, count)](
              const Commands &commands, vk::DescriptorPool) {
    if (range.size > 0)
      commands.copyBuffer(from, to, range);
  }};
}

double Buffer::copyFrom(const Buffer &source, size_t count,
                        size_t sourceOffset) {
  return device->queue->run(
      planCopy(source, count, sourceOffset, /*offset=*/0));
}

void Buffer::enqueueCopyFrom(const Buffer &source, size_t count) {
  device->queue->submit(
      planCopy(source, count, /*sourceOffset=*/0, /*offset=*/0));
}

void Buffer::write(const void *data, size_t count) {
  checkRange(0, count);
  for (size_t done = 0; done < count; done += kStagingBytes) {
    Buffer staging(device, std::min(count - done, kStagingBytes), Place::Host);
    std::memcpy(staging.allocation->getMapped(),
                static_cast<const char *>(data) + done, staging.bytes);
    Work copy = planCopy(staging, staging.bytes, /*sourceOffset=*/0, done);
    copy.stagedBytes = staging.bytes;
    copy.claim = staging.allocation->claim();
    device->queue->submit(copy);
  }
}

void Buffer::read(void *data, size_t count, size_t offset) const {
  checkRange(offset, count);
  Buffer staging(device, std::min(count, kStagingBytes), Place::Host);
  for (size_t done = 0; done < count; done += staging.bytes) {
    size_t part = std::min(count - done, staging.bytes);
    staging.copyFrom(*this, part, offset + done);
    std::memcpy(static_cast<char *>(data) + done,
                staging.allocation->getMapped(), part);
  }
}

} // namespace pool::vulkan
