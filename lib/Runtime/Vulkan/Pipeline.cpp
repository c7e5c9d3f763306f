#include "Runtime/Vulkan/Pipeline.h"

#include "Runtime/Vulkan/Spirv.h"

namespace pool::vulkan {

static constexpr vk::ShaderStageFlagBits kCompute =
    vk::ShaderStageFlagBits::eCompute;
static constexpr vk::DescriptorType kStorage =
    vk::DescriptorType::eStorageBuffer;

/// Throws if `kernel` needs a capability or exceeds a limit of `device`.
static void checkDevice(const Device &device, const Json &kernel) {
  auto require = [&](bool holds, const std::string &what) {
    if (!holds)
      throw std::runtime_error(kernel.at("file").get<std::string>() +
                               " needs " + what + ", which " +
                               device.info.name + " lacks");
  };
  for (const Json &capability : kernel.at("capabilities")) {
    require(capability != "Int64" || device.info.hasInt64, "Int64");
    require(capability != "Float64" || device.info.hasFloat64, "Float64");
    require(capability != "GroupNonUniformArithmetic" ||
                device.info.hasSubgroupArithmetic,
            "GroupNonUniformArithmetic");
    for (const char *narrow : {"Int8", "Int16", "StorageBuffer8BitAccess",
                               "StorageBuffer16BitAccess"})
      require(capability != narrow || device.info.hasNarrowTypes,
              "8-bit and 16-bit types");
  }
  auto requireRoom = [&](const Json &amount, int64_t limit, const char *what) {
    require(amount >= 0 && amount <= limit, amount.dump() + " " + what);
  };
  const vk::PhysicalDeviceLimits &limits = device.properties.limits;
  requireRoom(kernel.at("workgroup_size").at(0), device.info.maxWorkgroupSize,
              "threads in a workgroup");
  requireRoom(kernel.at("workgroup_bytes"), device.info.maxWorkgroupBytes,
              "bytes of workgroup memory");
  requireRoom(kernel.at("bindings"), device.info.maxBindings, "buffers");
  requireRoom(kernel.at("push_constants"), limits.maxPushConstantsSize / 4,
              "push constants");
}

/// Adds the execution modes for IEEE arithmetic that `device` supports. Without
/// them, a driver may round as it likes, and assume that there is no NaN,
/// infinity or negative zero.
static void requestIeeeFloats(const Device &device, Spirv &code) {
  const vk::PhysicalDeviceFloatControlsProperties &has = device.floatControls;
  if (has.shaderSignedZeroInfNanPreserveFloat32 &&
      (has.shaderSignedZeroInfNanPreserveFloat64 || !code.hasDoubles()))
    code.request(Spirv::kKeepZerosInfinitiesAndNaNs);
  if (has.shaderRoundingModeRTEFloat32 &&
      (has.shaderRoundingModeRTEFloat64 || !code.hasDoubles()))
    code.request(Spirv::kRoundToNearestEven);
}

Pipeline::Pipeline(const Device &device, const Json &kernel,
                   std::string_view code)
    : bindings(kernel.at("bindings")),
      pushConstants(kernel.at("push_constants")) {
  checkDevice(device, kernel);
  Spirv spirv(code);
  std::string entry = kernel.at("entry_point");
  if (!manifest::isKernelIntact(kernel, code) ||
      code.size() % sizeof(uint32_t) != 0 ||
      !spirv.hasInterface(entry, bindings))
    throw std::runtime_error(
        kernel.at("file").get<std::string>() +
        " is not the SPIR-V module that the manifest describes");

  requestIeeeFloats(device, spirv);

  std::vector<vk::DescriptorSetLayoutBinding> slots;
  slots.reserve(bindings);
  for (uint32_t i = 0; i < bindings; ++i)
    slots.emplace_back(i, kStorage, 1, kCompute);
  setLayout = {device.handle, vk::DescriptorSetLayoutCreateInfo({}, slots)};
  vk::PushConstantRange range(kCompute, 0, 4 * pushConstants);
  layout = {device.handle,
            vk::PipelineLayoutCreateInfo({}, 1, &*setLayout,
                                         pushConstants ? 1 : 0, &range)};
  vk::raii::ShaderModule shader(
      device.handle, vk::ShaderModuleCreateInfo({}, spirv.getWords()));
  handle = {device.handle, nullptr,
            vk::ComputePipelineCreateInfo(
                {}, {{}, kCompute, *shader, entry.c_str()}, *layout)};
}

void Pipeline::record(const Device &device, const Commands &commands,
                      vk::DescriptorPool pool, const Launch &launch) const {
  if (launch.buffers.size() != bindings ||
      launch.pushConstants.size() != pushConstants)
    throw std::runtime_error(
        "the manifest is damaged: a launch does not suit its kernel");
  // Resetting the pool frees its sets, so this one needs no owner.
  vk::DescriptorSet set =
      device.handle.allocateDescriptorSets({pool, *setLayout})[0].release();
  for (uint32_t i = 0; i < bindings; ++i)
    device.handle.updateDescriptorSets(
        vk::WriteDescriptorSet(set, i, 0, kStorage, {}, launch.buffers[i]), {});
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, *handle);
  commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout, 0, set,
                              {});
  if (pushConstants)
    commands.pushConstants<uint32_t>(*layout, kCompute, 0,
                                     launch.pushConstants);
  commands.dispatch(launch.workgroups[0], launch.workgroups[1],
                    launch.workgroups[2]);
}

Work Pipeline::toWork(const Device &device,
                      const std::vector<Launch> &launches) {
  Work work;
  work.descriptorSets = launches.size();
  for (const Launch &launch : launches)
    work.descriptors += launch.pipeline->bindings;
  work.record = [&](const Commands &commands, vk::DescriptorPool pool) {
    for (const Launch &launch : launches) {
      if (&launch != &launches.front())
        Queue::putBarrier(commands);
      launch.pipeline->record(device, commands, pool, launch);
    }
  };
  return work;
}

} // namespace pool::vulkan
