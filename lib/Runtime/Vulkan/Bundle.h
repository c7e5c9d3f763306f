// A bundle that is loaded on a device: its manifest, and a pipeline for each
// kernel.

#ifndef POOL_LIB_RUNTIME_VULKAN_BUNDLE_H
#define POOL_LIB_RUNTIME_VULKAN_BUNDLE_H

#include "Runtime/Manifest/Manifest.h"
#include "Runtime/Vulkan/Pipeline.h"

#include <filesystem>

namespace pool::vulkan {

class Bundle {
public:
  /// Loads the files that `pool-compile` wrote to `folder`.
  Bundle(std::shared_ptr<Device> device, const std::filesystem::path &folder);
  /// Loads from memory. `kernels` holds SPIR-V, in the manifest's order.
  Bundle(std::shared_ptr<Device> device, std::string_view manifestText,
         const std::vector<std::string_view> &kernels);

  const std::shared_ptr<Device> device;
  const manifest::Manifest manifest;
  std::vector<Pipeline> pipelines;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_BUNDLE_H
