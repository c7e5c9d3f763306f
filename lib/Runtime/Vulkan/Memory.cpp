#include "Runtime/Vulkan/Memory.h"

#include "Runtime/Vulkan/Device.h"

#include <algorithm>

namespace pool::vulkan {

static constexpr size_t kMostIdleAllocations = 64;

/// The most that the cache holds, which other programs cannot use: an eighth of
/// a discrete GPU's memory, or else 256 MiB of what the host needs too.
static size_t getMostIdleBytes(const Device &device) {
  size_t most = 256 << 20;
  if (device.properties.deviceType != vk::PhysicalDeviceType::eDiscreteGpu)
    return most;
  for (const vk::MemoryHeap &heap : device.memoryProperties.memoryHeaps)
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal)
      most = std::max<size_t>(most, heap.size / 8);
  return most;
}

/// Picks a memory type among those whose bit is set in `allowed`.
static uint32_t findMemoryType(const Device &device, uint32_t allowed,
                               Place place) {
  using Flag = vk::MemoryPropertyFlagBits;
  vk::MemoryPropertyFlags shared = Flag::eHostVisible | Flag::eHostCoherent;
  const vk::PhysicalDeviceMemoryProperties &types = device.memoryProperties;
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
  ++device.allocationsMade;
  handle.bindMemory(*memory, 0);
  if (place == Place::Host)
    mapped = memory.mapMemory(0, VK_WHOLE_SIZE);
}

std::shared_ptr<const void> Allocation::claim() {
  auto token = std::make_shared<char>();
  claimed = token;
  return token;
}

AllocationCache::AllocationCache(Device &device) : device(device) {
  // Destructors call `keep`, so it must not fail for lack of memory.
  idle.reserve(kMostIdleAllocations + 1);
}

std::unique_ptr<Allocation> AllocationCache::take(size_t bytes, Place place) {
  if (place == Place::Host)
    device.queue->releaseEndedWork();
  std::lock_guard lock(mutex);
  // An allocation is not handed out if over half of it would go unused.
  auto found = std::find_if(idle.begin(), idle.end(), [&](const auto &kept) {
    return kept->place == place && bytes <= kept->bytes &&
           kept->bytes / 2 <= bytes && !kept->isClaimed();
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
    device.queue->finish();
    idle.clear();
    return std::make_unique<Allocation>(device, bytes, place);
  }
}

void AllocationCache::keep(std::unique_ptr<Allocation> allocation) {
  size_t mostBytes = getMostIdleBytes(device);
  if (allocation->bytes > mostBytes)
    return device.queue->retire(std::move(allocation));
  std::lock_guard lock(mutex);
  idle.push_back(std::move(allocation));
  size_t bytes = 0;
  for (const auto &kept : idle)
    bytes += kept->bytes;
  while (bytes > mostBytes || idle.size() > kMostIdleAllocations) {
    bytes -= idle.front()->bytes;
    device.queue->retire(std::move(idle.front()));
    idle.erase(idle.begin());
  }
}

} // namespace pool::vulkan
