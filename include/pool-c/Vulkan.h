/* Runs bundles from `pool-compile --target spirv` on Vulkan 1.1 or later. This
 * library, libpool_vulkan, needs no LLVM, and loads Vulkan only when a device
 * is opened.
 *
 * A function that can fail returns null on success, and otherwise a message
 * that lasts until the thread's next failure. Any number of threads may use a
 * device. Its work runs in the order of the calls, and all but
 * `poolVulkanEnqueue` and `poolVulkanWriteBuffer` return when their work is
 * done. */

#ifndef POOL_C_VULKAN_H
#define POOL_C_VULKAN_H

#include "pool-c/Array.h"
#include "pool-c/Runtime.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PoolVulkanDevice PoolVulkanDevice;
typedef struct PoolVulkanBuffer PoolVulkanBuffer;
typedef struct PoolVulkanBundle PoolVulkanBundle;

/* `choice` is a device's number or part of its name. Null stands for the
 * variable POOL_VULKAN_DEVICE, or else the most capable device. With
 * POOL_VULKAN_VALIDATE=1, the validation layers' warnings become failures. */
POOL_EXPORT const char *poolVulkanOpenDevice(const char *choice,
                                             PoolVulkanDevice **device);
/* The device stays open until its buffers and bundles are destroyed too. */
POOL_EXPORT void poolVulkanCloseDevice(PoolVulkanDevice *device);
/* Whether a call has found the device lost, as after a reset of the GPU. All
 * further work on it fails. To go on, open the device again, and make new
 * buffers and bundles. */
POOL_EXPORT int poolVulkanIsDeviceLost(const PoolVulkanDevice *device);

typedef struct PoolVulkanDeviceInfo {
  const char *name;
  /* Whether the device is a driver that runs on the CPU, such as lavapipe. */
  int isSoftware;
  int hasInt64;
  int hasFloat64;
  int hasSubgroupArithmetic;
  int64_t subgroupSize;
  int64_t maxWorkgroupSize;
  int64_t maxWorkgroupBytes;
  int64_t maxBindingBytes;
  /* The most buffers that one kernel may bind. */
  int64_t maxBindings;
  /* Whether kernels may load, store and compute on 8-bit and 16-bit integers.
   */
  int hasNarrowTypes;
  /* The number that chooses this device in `poolVulkanOpenDevice`. */
  int number;
} PoolVulkanDeviceInfo;

/* The result is valid for as long as the device is open. */
POOL_EXPORT const PoolVulkanDeviceInfo *
poolVulkanGetDeviceInfo(const PoolVulkanDevice *device);

/* What a device has done since it was opened. Neither grows in a repeated
 * `poolVulkanEnqueue` on buffers. */
typedef struct PoolVulkanCounts {
  /* How often it has asked the driver for memory. */
  int64_t allocations;
  /* How often the host has had to wait for it. */
  int64_t waits;
} PoolVulkanCounts;

POOL_EXPORT void poolVulkanGetCounts(const PoolVulkanDevice *device,
                                     PoolVulkanCounts *counts);

/* Waits for all work that is queued on `device`. */
POOL_EXPORT const char *poolVulkanFinish(PoolVulkanDevice *device);

/* Allocates `bytes` of memory on the device. */
POOL_EXPORT const char *poolVulkanCreateBuffer(PoolVulkanDevice *device,
                                               size_t bytes,
                                               PoolVulkanBuffer **buffer);
POOL_EXPORT void poolVulkanDestroyBuffer(PoolVulkanBuffer *buffer);
/* Copies `bytes` from the host's `data` to the start of `buffer`. It returns
 * once it has read `data`, and waits for earlier work only if 128 MiB of such
 * copies are unfinished. */
POOL_EXPORT const char *poolVulkanWriteBuffer(PoolVulkanBuffer *buffer,
                                              const void *data, size_t bytes);
/* Copies the first `bytes` of `buffer` to the host's `data`. */
POOL_EXPORT const char *poolVulkanReadBuffer(const PoolVulkanBuffer *buffer,
                                             void *data, size_t bytes);
/* Copies the first `bytes` of one buffer to another. Unless `seconds` is null,
 * it gets the time by the device's timestamps, or NaN if the device has none.
 */
POOL_EXPORT const char *poolVulkanCopyBuffer(PoolVulkanBuffer *to,
                                             const PoolVulkanBuffer *from,
                                             size_t bytes, double *seconds);

/* Loads the bundle in `folder`, and makes its pipelines. */
POOL_EXPORT const char *poolVulkanLoadBundle(PoolVulkanDevice *device,
                                             const char *folder,
                                             PoolVulkanBundle **bundle);
/* Loads a bundle from memory: the text of its manifest, and the SPIR-V of each
 * kernel in the manifest's order. */
POOL_EXPORT const char *
poolVulkanCreateBundle(PoolVulkanDevice *device, const char *manifest,
                       const void *const *kernels, const size_t *kernelBytes,
                       size_t numKernels, PoolVulkanBundle **bundle);
POOL_EXPORT void poolVulkanDestroyBundle(PoolVulkanBundle *bundle);

/* An argument or a result. If `buffer` is null, the elements are on the host at
 * `array.data`, and the call copies them to or from the device. Otherwise they
 * are in `buffer`, which only a tensor or a memref may be. */
typedef struct PoolVulkanArray {
  PoolArray array;
  PoolVulkanBuffer *buffer;
} PoolVulkanArray;

/* Checks the arguments and writes the sizes of all results, one after another.
 * `sizes` must have room for the sum of their ranks. */
POOL_EXPORT const char *
poolVulkanGetResultSizes(const PoolVulkanBundle *bundle, const char *function,
                         const PoolVulkanArray *arguments, size_t numArguments,
                         int64_t *sizes);

/* Checks the arguments, and gives the size of the largest buffer that the call
 * would use. A kernel can bind at most `maxBindingBytes`. */
POOL_EXPORT const char *
poolVulkanGetLargestBuffer(const PoolVulkanBundle *bundle, const char *function,
                           const PoolVulkanArray *arguments,
                           size_t numArguments, size_t *bytes);

/* Checks all the arrays and runs the function. Unless `seconds` is null, it
 * gets the time of the kernels alone, or NaN if the device has no timestamps.
 * A result may have the buffer of a tensor argument, which is then copied.
 * After an error, the contents of the results are unspecified. */
POOL_EXPORT const char *poolVulkanRun(const PoolVulkanBundle *bundle,
                                      const char *function,
                                      const PoolVulkanArray *arguments,
                                      size_t numArguments,
                                      const PoolVulkanArray *results,
                                      size_t numResults, double *seconds);

/* Like `poolVulkanRun`, but returns once the kernels are queued. It waits only
 * to copy an array to the host, for a check that reads an element, and
 * if 256 calls are unfinished. A later read of a buffer sees the results, and
 * buffers may be destroyed at once. */
POOL_EXPORT const char *
poolVulkanEnqueue(const PoolVulkanBundle *bundle, const char *function,
                  const PoolVulkanArray *arguments, size_t numArguments,
                  const PoolVulkanArray *results, size_t numResults);

#ifdef __cplusplus
}
#endif

#endif // POOL_C_VULKAN_H
