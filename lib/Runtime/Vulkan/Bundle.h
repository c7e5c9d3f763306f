// A manifest with the pipelines of its kernels. docs/gpu.md gives the format.

#ifndef POOL_LIB_RUNTIME_VULKAN_BUNDLE_H
#define POOL_LIB_RUNTIME_VULKAN_BUNDLE_H

#include "Runtime/Vulkan/Pipeline.h"

#include <filesystem>

namespace pool::vulkan {

class Bundle {
public:
  Bundle(std::shared_ptr<Device> device, const std::filesystem::path &folder);
  Bundle(std::shared_ptr<Device> device, std::string_view manifest,
         const std::vector<std::string_view> &kernels);

  const Json &findFunction(const std::string &name) const;

  const std::shared_ptr<Device> device;
  std::vector<Pipeline> pipelines;

private:
  void parse(std::string_view text);

  Json manifest;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_BUNDLE_H
