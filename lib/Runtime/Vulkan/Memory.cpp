#include "Runtime/Vulkan/Memory.h"

#include "Runtime/Vulkan/Device.h"

#include <algorithm>

namespace pool::vulkan {

/// The most that a cache holds. Other programs cannot use that memory.
static constexpr size_t kMostIdleBytes = 256 << 20;
static constexpr size_t kMostIdleAllocations = 64;

/// Picks a memory type among those whose bit is set in `allowed`.
static uint32_t findMemoryType(const Device &device, uint32_t allowed,
                               Place place) {
  using Flag = vk::MemoryPropertyFlagBits;
  vk::MemoryPropertyFlags shared = Flag::eHostVisible | Flag::eHostCoherent;
  vk::PhysicalDeviceMemoryProperties types =
      device.physical.getMemoryProperties();
  // Staging memory should be cached, since the host reads uncached memory very
  // slowly. If the preferred kind is missing, any memory that both can see will
  // do.
  for (vk::MemoryPropertyFlags wanted :
       {place == Place::Host ? shared | Flag::eHostCached : Flag::eDeviceLocal,
        shared})
    for (uint32_t i = 0; i < types.memoryTypeCount; ++i)
      if ((allowed >> i & 1) &&
          (types.memoryTypes[i].propertyFlags & wanted) == wanted)
        return i;
  throw std::runtime_error("the device has no memory for buffers");
}

Allocation::Ticket::Ticket(Device &device) : device(device) {
  uint32_t most = device.properties.limits.maxMemoryAllocationCount;
  if (device.allocations++ < most)
    return;
  --device.allocations;
  throw std::runtime_error("out of memory: the device allows only " +
                           std::to_string(most) + " buffers at once");
}

Allocation::Ticket::~Ticket() { --device.allocations; }

Allocation::Allocation(Device &device, size_t bytes, Place place)
    : bytes(bytes), place(place), ticket(device) {
  using Usage = vk::BufferUsageFlagBits;
  handle = {device.handle,
            vk::BufferCreateInfo({}, bytes,
                                 Usage::eStorageBuffer | Usage::eTransferSrc |
                                     Usage::eTransferDst)};
  vk::MemoryRequirements needs = handle.getMemoryRequirements();
  memory = {
      device.handle,
      vk::MemoryAllocateInfo(
          needs.size, findMemoryType(device, needs.memoryTypeBits, place))};
  handle.bindMemory(*memory, 0);
  if (place == Place::Host)
    mapped = memory.mapMemory(0, VK_WHOLE_SIZE);
}

AllocationCache::AllocationCache(Device &device) : device(device) {
  // Destructors call `keep`, so it must not fail for lack of memory.
  idle.reserve(kMostIdleAllocations + 1);
}

std::unique_ptr<Allocation> AllocationCache::take(size_t bytes, Place place) {
  std::lock_guard lock(mutex);
  // An allocation is not handed out if over half of it would go unused.
  auto found = std::find_if(idle.begin(), idle.end(), [&](const auto &kept) {
    return kept->place == place && bytes <= kept->bytes &&
           kept->bytes / 2 <= bytes;
  });
  if (found != idle.end()) {
    std::unique_ptr<Allocation> reused = std::move(*found);
    idle.erase(found);
    return reused;
  }
  try {
    return std::make_unique<Allocation>(device, bytes, place);
  } catch (const vk::DeviceLostError &) {
    throw;
  } catch (const std::runtime_error &) {
    idle.clear();
    return std::make_unique<Allocation>(device, bytes, place);
  }
}

void AllocationCache::keep(std::unique_ptr<Allocation> allocation) {
  if (allocation->bytes > kMostIdleBytes)
    return;
  std::lock_guard lock(mutex);
  idle.push_back(std::move(allocation));
  size_t bytes = 0;
  for (const auto &kept : idle)
    bytes += kept->bytes;
  while (bytes > kMostIdleBytes || idle.size() > kMostIdleAllocations) {
    bytes -= idle.front()->bytes;
    idle.erase(idle.begin());
  }
}

} // namespace pool::vulkan
