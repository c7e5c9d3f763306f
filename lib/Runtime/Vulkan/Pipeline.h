// One kernel of a bundle, ready to launch.

#ifndef POOL_LIB_RUNTIME_VULKAN_PIPELINE_H
#define POOL_LIB_RUNTIME_VULKAN_PIPELINE_H

#include "Runtime/Vulkan/Buffer.h"

#include <nlohmann/json.hpp>

namespace pool::vulkan {

using Json = nlohmann::json;

struct Launch {
  std::array<uint32_t, 3> workgroups;
  std::vector<vk::DescriptorBufferInfo> buffers;
  std::vector<uint32_t> pushConstants;
  const class Pipeline *pipeline;
};

class Pipeline {
public:
  /// `kernel` is an entry of a manifest's "kernels".
  Pipeline(const Device &device, const Json &kernel, std::string_view code);

  /// Runs `launches` in order, and returns their time in seconds.
  static double runAll(Device &device, const std::vector<Launch> &launches);

private:
  void record(const Device &device, const Commands &commands,
              vk::DescriptorPool pool, const Launch &launch) const;

  uint32_t bindings;
  uint32_t pushConstants;
  vk::raii::DescriptorSetLayout setLayout = nullptr;
  vk::raii::PipelineLayout layout = nullptr;
  vk::raii::Pipeline handle = nullptr;
};

} // namespace pool::vulkan

#endif // POOL_LIB_RUNTIME_VULKAN_PIPELINE_H
