// Implements pool-c/Vulkan.h, and turns exceptions into its messages.

#include "Runtime/Vulkan/Call.h"

using namespace pool::vulkan;

struct PoolVulkanDevice {
  std::shared_ptr<Device> shared;
};

struct PoolVulkanBundle : Bundle {
  using Bundle::Bundle;
};

/// Runs `body`. Returns null, or the message of the exception that it throws.
template <typename Body>
static const char *guard(Body body) {
  static thread_local std::string message;
  auto report = [](const char *prefix, const std::exception &error) {
    return (message = std::string(prefix) + error.what()).c_str();
  };
  try {
    body();
    return nullptr;
  } catch (const vk::DeviceLostError &error) {
    return report("the device was lost, and must be opened again: ", error);
  } catch (const vk::OutOfDeviceMemoryError &error) {
    return report("out of memory on the device: ", error);
  } catch (const vk::OutOfHostMemoryError &error) {
    return report("out of memory on the host: ", error);
  } catch (const std::bad_alloc &) {
    return "out of memory on the host";
  } catch (const std::runtime_error &error) {
    return report("", error);
  } catch (const std::out_of_range &) {
    return "the manifest is damaged: it refers to a value, a buffer or a "
           "kernel that it lacks";
  } catch (const std::exception &error) {
    return report("the manifest is damaged: ", error);
  }
}

/// Runs `body`, which uses `device`, and returns null or an error message. Once
/// the device has been lost, this fails at once: a driver need not report the
/// loss a second time, and may return garbage instead.
template <typename Body>
static const char *guard(Device &device, Body body) {
  return guard([&] {
    if (device.isLost)
      throw vk::DeviceLostError("an earlier call");
    try {
      body();
    } catch (const vk::DeviceLostError &) {
      device.isLost = true;
      throw;
    }
  });
}

static void storeIfWanted(double *place, double seconds) {
  if (place)
    *place = seconds;
}

const char *poolVulkanOpenDevice(const char *choice,
                                 PoolVulkanDevice **device) {
  *device = nullptr;
  return guard([&] {
    *device = new PoolVulkanDevice{std::make_shared<Device>(choice)};
  });
}

void poolVulkanCloseDevice(PoolVulkanDevice *device) { delete device; }

int poolVulkanIsDeviceLost(const PoolVulkanDevice *device) {
  return device->shared->isLost;
}

const PoolVulkanDeviceInfo *
poolVulkanGetDeviceInfo(const PoolVulkanDevice *device) {
  return &device->shared->info;
}

void poolVulkanGetCounts(const PoolVulkanDevice *device,
                         PoolVulkanCounts *counts) {
  *counts = {device->shared->allocationsMade, device->shared->waits};
}

const char *poolVulkanFinish(PoolVulkanDevice *device) {
  return guard(*device->shared, [&] { device->shared->queue->finish(); });
}

const char *poolVulkanCreateBuffer(PoolVulkanDevice *device, size_t bytes,
                                   PoolVulkanBuffer **buffer) {
  *buffer = nullptr;
  return guard(*device->shared,
               [&] { *buffer = new PoolVulkanBuffer(device->shared, bytes); });
}

void poolVulkanDestroyBuffer(PoolVulkanBuffer *buffer) { delete buffer; }

const char *poolVulkanWriteBuffer(PoolVulkanBuffer *buffer, const void *data,
                                  size_t bytes) {
  return guard(*buffer->device, [&] { buffer->write(data, bytes); });
}

const char *poolVulkanReadBuffer(const PoolVulkanBuffer *buffer, void *data,
                                 size_t bytes) {
  return guard(*buffer->device, [&] { buffer->read(data, bytes); });
}

const char *poolVulkanCopyBuffer(PoolVulkanBuffer *to,
                                 const PoolVulkanBuffer *from, size_t bytes,
                                 double *seconds) {
  return guard(*to->device,
               [&] { storeIfWanted(seconds, to->copyFrom(*from, bytes)); });
}

const char *poolVulkanLoadBundle(PoolVulkanDevice *device, const char *folder,
                                 PoolVulkanBundle **bundle) {
  *bundle = nullptr;
  return guard(*device->shared,
               [&] { *bundle = new PoolVulkanBundle(device->shared, folder); });
}

const char *poolVulkanCreateBundle(PoolVulkanDevice *device,
                                   const char *manifest,
                                   const void *const *kernels,
                                   const size_t *kernelBytes, size_t numKernels,
                                   PoolVulkanBundle **bundle) {
  *bundle = nullptr;
  return guard(*device->shared, [&] {
    std::vector<std::string_view> code(numKernels);
    for (size_t i = 0; i < numKernels; ++i)
      code[i] = {static_cast<const char *>(kernels[i]), kernelBytes[i]};
    *bundle = new PoolVulkanBundle(device->shared, manifest, code);
  });
}

void poolVulkanDestroyBundle(PoolVulkanBundle *bundle) { delete bundle; }

const char *poolVulkanGetResultSizes(const PoolVulkanBundle *bundle,
                                     const char *function,
                                     const PoolVulkanArray *arguments,
                                     size_t numArguments, int64_t *sizes) {
  return guard([&] {
    std::vector<int64_t> found =
        Call(*bundle, function, {arguments, arguments + numArguments})
            .getResultSizes();
    std::copy(found.begin(), found.end(), sizes);
  });
}

const char *poolVulkanGetLargestBuffer(const PoolVulkanBundle *bundle,
                                       const char *function,
                                       const PoolVulkanArray *arguments,
                                       size_t numArguments, size_t *bytes) {
  return guard([&] {
    *bytes = Call(*bundle, function, {arguments, arguments + numArguments})
                 .getLargestBuffer();
  });
}

const char *poolVulkanRun(const PoolVulkanBundle *bundle, const char *function,
                          const PoolVulkanArray *arguments, size_t numArguments,
                          const PoolVulkanArray *results, size_t numResults,
                          double *seconds) {
  return guard(*bundle->device, [&] {
    storeIfWanted(seconds,
                  Call(*bundle, function, {arguments, arguments + numArguments})
                      .run({results, results + numResults}));
  });
}

const char *
poolVulkanEnqueue(const PoolVulkanBundle *bundle, const char *function,
                  const PoolVulkanArray *arguments, size_t numArguments,
                  const PoolVulkanArray *results, size_t numResults) {
  return guard(*bundle->device, [&] {
    Call(*bundle, function, {arguments, arguments + numArguments})
        .enqueue({results, results + numResults});
  });
}
