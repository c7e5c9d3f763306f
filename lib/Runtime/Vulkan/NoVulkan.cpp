// The Vulkan runtime's functions, for a build without Vulkan. No device opens,
// so the others have nothing to be called on.

#include "pool-c/Vulkan.h"

static constexpr const char *kMessage =
    "this build of mlir-pool has no Vulkan runtime; see docs/building.md";

const char *poolVulkanOpenDevice(const char *, PoolVulkanDevice **) {
  return kMessage;
}
void poolVulkanCloseDevice(PoolVulkanDevice *) {}
int poolVulkanIsDeviceLost(const PoolVulkanDevice *) { return 0; }
const PoolVulkanDeviceInfo *poolVulkanGetDeviceInfo(const PoolVulkanDevice *) {
  return nullptr;
}
const char *poolVulkanCreateBuffer(PoolVulkanDevice *, size_t,
                                   PoolVulkanBuffer **) {
  return kMessage;
}
void poolVulkanDestroyBuffer(PoolVulkanBuffer *) {}
const char *poolVulkanWriteBuffer(PoolVulkanBuffer *, const void *, size_t) {
  return kMessage;
}
const char *poolVulkanReadBuffer(const PoolVulkanBuffer *, void *, size_t) {
  return kMessage;
}
const char *poolVulkanCopyBuffer(PoolVulkanBuffer *, const PoolVulkanBuffer *,
                                 size_t, double *) {
  return kMessage;
}
const char *poolVulkanLoadBundle(PoolVulkanDevice *, const char *,
                                 PoolVulkanBundle **) {
  return kMessage;
}
const char *poolVulkanCreateBundle(PoolVulkanDevice *, const char *,
                                   const void *const *, const size_t *, size_t,
                                   PoolVulkanBundle **) {
  return kMessage;
}
void poolVulkanDestroyBundle(PoolVulkanBundle *) {}
const char *poolVulkanGetResultSizes(const PoolVulkanBundle *, const char *,
                                     const PoolVulkanArray *, size_t,
                                     int64_t *) {
  return kMessage;
}
const char *poolVulkanGetLargestBuffer(const PoolVulkanBundle *, const char *,
                                       const PoolVulkanArray *, size_t,
                                       size_t *) {
  return kMessage;
}
const char *poolVulkanRun(const PoolVulkanBundle *, const char *,
                          const PoolVulkanArray *, size_t,
                          const PoolVulkanArray *, size_t, double *) {
  return kMessage;
}
const char *poolVulkanEnqueue(const PoolVulkanBundle *, const char *,
                              const PoolVulkanArray *, size_t,
                              const PoolVulkanArray *, size_t) {
  return kMessage;
}
void poolVulkanGetCounts(const PoolVulkanDevice *, PoolVulkanCounts *) {}
const char *poolVulkanFinish(PoolVulkanDevice *) { return kMessage; }
