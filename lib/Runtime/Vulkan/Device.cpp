#include "Runtime/Vulkan/Device.h"

#include <algorithm>
#include <utility>

namespace pool::vulkan {

static vk::raii::Context loadVulkan() try {
  return {};
} catch (const std::runtime_error &) {
  throw std::runtime_error(
      "Vulkan is not installed: libvulkan.so.1 cannot be loaded");
}

static std::string getVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

static bool has(const std::vector<vk::ExtensionProperties> &extensions,
                std::string_view name) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const vk::ExtensionProperties &extension) {
                       return name == extension.extensionName.data();
                     });
}

void Device::createInstance() {
  bool validates = getVariable("POOL_VULKAN_VALIDATE") == "1";
  vk::ApplicationInfo application("mlir-pool", 1, nullptr, 0,
                                  VK_API_VERSION_1_1);
  const char *layer = "VK_LAYER_KHRONOS_validation";
  auto synchronization =
      vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
  vk::ValidationFeaturesEXT features(synchronization);
  vk::InstanceCreateInfo create({}, &application);
  std::vector<const char *> extensions;
  if (validates) {
    create.setPEnabledLayerNames(layer).setPNext(&features);
    extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                  VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  }
  // Without this extension, the loader hides drivers that are built on another
  // API, such as MoltenVK.
  if (const char *portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
      has(context.enumerateInstanceExtensionProperties(), portability)) {
    extensions.push_back(portability);
    create.setFlags(vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR);
  }
  create.setPEnabledExtensionNames(extensions);
  try {
    instance = {context, create};
  } catch (const vk::IncompatibleDriverError &) {
    throw std::runtime_error("no Vulkan driver is installed");
  } catch (const vk::LayerNotPresentError &) {
    throw std::runtime_error("POOL_VULKAN_VALIDATE is set, but the validation "
                             "layers are not installed");
  }
  if (!validates)
    return;

  using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
  vk::DebugUtilsMessengerCreateInfoEXT listener(
      {}, Severity::eWarning | Severity::eError,
      vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation |
          vk::DebugUtilsMessageTypeFlagBitsEXT::ePerformance);
  listener.pUserData = this;
  listener.pfnUserCallback = [](auto, auto, const auto *finding,
                                void *self) -> VkBool32 {
    auto *device = static_cast<Device *>(self);
    std::lock_guard lock(device->findingsMutex);
    device->findings.append(finding->pMessage).append("\n");
    return VK_FALSE;
  };
  messenger = {instance, listener};
}

/// A lower rank is preferred: a discrete GPU comes first, and a CPU last.
static int rank(const vk::raii::PhysicalDevice &device) {
  switch (device.getProperties().deviceType) {
  case vk::PhysicalDeviceType::eDiscreteGpu:
    return 0;
  case vk::PhysicalDeviceType::eCpu:
    return 2;
  default:
    return 1;
  }
}

void Device::choosePhysicalDevice(const std::string &choice) {
  std::vector<vk::raii::PhysicalDevice> devices;
  try {
    devices = instance.enumeratePhysicalDevices();
  } catch (const vk::InitializationFailedError &) {
    throw std::runtime_error("no Vulkan driver finds a device");
  }
  bool isNumber = !choice.empty() &&
                  choice.find_first_not_of("0123456789") == std::string::npos;
  std::string listing;
  for (size_t i = 0; i < devices.size(); ++i) {
    std::string name = devices[i].getProperties().deviceName;
    listing += (i ? ", " : "") + std::to_string(i) + ": " + name;
    bool matches = isNumber ? choice == std::to_string(i)
                            : name.find(choice) != std::string::npos;
    if (matches &&
        devices[i].getProperties().apiVersion >= VK_API_VERSION_1_1 &&
        (!*physical || rank(devices[i]) < rank(physical))) {
      physical = devices[i];
      info.number = static_cast<int>(i);
    }
  }
  if (!*physical)
    throw std::runtime_error(
        "no Vulkan 1.1 device matches '" + choice + "'; " +
        (devices.empty() ? "there are none" : "the choices are " + listing));
}

void Device::readProperties() {
  auto chain =
      physical.getProperties2<vk::PhysicalDeviceProperties2,
                              vk::PhysicalDeviceSubgroupProperties,
                              vk::PhysicalDeviceMaintenance3Properties>();
  properties = chain.get<vk::PhysicalDeviceProperties2>().properties;
  memoryProperties = physical.getMemoryProperties();
  const auto &subgroups = chain.get<vk::PhysicalDeviceSubgroupProperties>();
  const vk::PhysicalDeviceLimits &limits = properties.limits;
  info.name = properties.deviceName;
  info.isSoftware = properties.deviceType == vk::PhysicalDeviceType::eCpu;
  info.hasInt64 = physical.getFeatures().shaderInt64 != 0;
  info.hasFloat64 = physical.getFeatures().shaderFloat64 != 0;
  info.hasSubgroupArithmetic =
      (subgroups.supportedOperations &
       vk::SubgroupFeatureFlagBits::eArithmetic) &&
      (subgroups.supportedStages & vk::ShaderStageFlagBits::eCompute);
  info.subgroupSize = subgroups.subgroupSize;
  info.maxWorkgroupSize = std::min(limits.maxComputeWorkGroupInvocations,
                                   limits.maxComputeWorkGroupSize[0]);
  info.maxWorkgroupBytes = limits.maxComputeSharedMemorySize;
  info.maxBindingBytes = limits.maxStorageBufferRange;
  info.maxBindings = limits.maxPerStageDescriptorStorageBuffers;
  maxAllocationBytes = chain.get<vk::PhysicalDeviceMaintenance3Properties>()
                           .maxMemoryAllocationSize;
  // Lavapipe silently ends a thread's loops after this many iterations.
  if (std::string_view(info.name).rfind("llvmpipe", 0) == 0)
    maxLoopSteps = 65535;
}

namespace {
/// The structures that hold the features for `hasNarrowTypes`.
using NarrowTypeFeatures =
    vk::StructureChain<vk::PhysicalDeviceFeatures2,
                       vk::PhysicalDevice8BitStorageFeatures,
                       vk::PhysicalDevice16BitStorageFeatures,
                       vk::PhysicalDeviceShaderFloat16Int8Features>;
} // namespace

static constexpr std::array kNarrowTypeExtensions = {
    VK_KHR_8BIT_STORAGE_EXTENSION_NAME,
    VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME};

static std::array<vk::Bool32 *, 4> getFlags(NarrowTypeFeatures &features) {
  return {
      &features.get<vk::PhysicalDeviceFeatures2>().features.shaderInt16,
      &features.get<vk::PhysicalDevice8BitStorageFeatures>()
           .storageBuffer8BitAccess,
      &features.get<vk::PhysicalDevice16BitStorageFeatures>()
           .storageBuffer16BitAccess,
      &features.get<vk::PhysicalDeviceShaderFloat16Int8Features>().shaderInt8};
}

static bool
hasNarrowTypes(const vk::raii::PhysicalDevice &device,
               const std::vector<vk::ExtensionProperties> &available) {
  for (const char *extension : kNarrowTypeExtensions)
    if (!has(available, extension))
      return false;
  NarrowTypeFeatures features =
      device.getFeatures2<vk::PhysicalDeviceFeatures2,
                          vk::PhysicalDevice8BitStorageFeatures,
                          vk::PhysicalDevice16BitStorageFeatures,
                          vk::PhysicalDeviceShaderFloat16Int8Features>();
  std::array<vk::Bool32 *, 4> flags = getFlags(features);
  return std::all_of(flags.begin(), flags.end(),
                     [](auto *flag) { return *flag; });
}

Device::Device(const char *choice) : context(loadVulkan()) {
  createInstance();
  choosePhysicalDevice(choice ? choice : getVariable("POOL_VULKAN_DEVICE"));
  readProperties();

  auto families = physical.getQueueFamilyProperties();
  auto computes =
      std::find_if(families.begin(), families.end(), [](const auto &family) {
        return static_cast<bool>(family.queueFlags &
                                 vk::QueueFlagBits::eCompute);
      });
  if (computes == families.end())
    throw std::runtime_error(std::string(info.name) + " has no compute queue");
  auto family = static_cast<uint32_t>(computes - families.begin());
  float priority = 1;
  vk::DeviceQueueCreateInfo queues({}, family, 1, &priority);
  NarrowTypeFeatures chain;
  auto &wanted = chain.get<vk::PhysicalDeviceFeatures2>();
  vk::PhysicalDeviceFeatures &features = wanted.features;
  features.setShaderInt64(info.hasInt64).setShaderFloat64(info.hasFloat64);
  // A software driver runs kernels in our own process, where an access out of
  // bounds by a damaged bundle would corrupt the host's memory.
  features.setRobustBufferAccess(info.isSoftware &&
                                 physical.getFeatures().robustBufferAccess);
  std::vector<vk::ExtensionProperties> available =
      physical.enumerateDeviceExtensionProperties();
  std::vector<const char *> extensions;
  if (const char *subset = "VK_KHR_portability_subset"; has(available, subset))
    extensions.push_back(subset);
  if (const char *controls = VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME;
      has(available, controls)) {
    extensions.push_back(controls);
    using Controls = vk::PhysicalDeviceFloatControlsProperties;
    floatControls =
        physical.getProperties2<vk::PhysicalDeviceProperties2, Controls>()
            .get<Controls>();
  }
  info.hasNarrowTypes = hasNarrowTypes(physical, available);
  if (info.hasNarrowTypes) {
    extensions.insert(extensions.end(), kNarrowTypeExtensions.begin(),
                      kNarrowTypeExtensions.end());
    for (vk::Bool32 *flag : getFlags(chain))
      *flag = VK_TRUE;
  } else {
    wanted.pNext = nullptr;
  }
  handle = {physical,
            vk::DeviceCreateInfo({}, queues, {}, extensions).setPNext(&wanted)};
  queue.emplace(*this, family, computes->timestampValidBits);
  reportFindings();
}

Device::~Device() { queue->finishQuietly(); }

void Device::reportFindings() {
  std::lock_guard lock(findingsMutex);
  if (!findings.empty())
    throw std::runtime_error("the validation layers found: " +
                             std::exchange(findings, ""));
}

} // namespace pool::vulkan
