#include "ExecutionEngine/VulkanModule.h"

#include "Codegen/GPU/GpuTarget.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "pool/Pipelines/Pipelines.h"

#include <unistd.h>

namespace mlir::pool {

static llvm::Error toError(const char *message) {
  return message ? llvm::createStringError(Twine(message))
                 : llvm::Error::success();
}

/// Drivers do not survive a fork: their threads are gone.
static llvm::Error checkProcess() {
  static const pid_t first = getpid();
  return toError(getpid() == first ? nullptr
                                   : "Vulkan cannot be used in a child that "
                                     "was forked after its first use");
}

/// Shares `handle`, which is destroyed after its last use, but not in a forked
/// child.
template <typename Handle>
static std::shared_ptr<Handle> share(Handle *handle,
                                     void (*destroy)(Handle *)) {
  return {handle, [destroy](Handle *unused) {
            if (!errorToBool(checkProcess()))
              destroy(unused);
          }};
}

static bool isUsable(const std::shared_ptr<PoolVulkanDevice> &device) {
  return device && !poolVulkanIsDeviceLost(device.get());
}

/// Devices stay open unless they are lost, since a driver may be gone by the
/// time the process exits.
static llvm::Expected<std::shared_ptr<PoolVulkanDevice>>
getDevice(StringRef choice) {
  if (llvm::Error error = checkProcess())
    return error;
  static std::mutex mutex;
  static auto &devices =
      *new llvm::StringMap<std::shared_ptr<PoolVulkanDevice>>;
  std::lock_guard lock(mutex);
  std::shared_ptr<PoolVulkanDevice> &device = devices[choice];
  if (isUsable(device))
    return device;
  device.reset();
  PoolVulkanDevice *opened = nullptr;
  if (const char *problem = poolVulkanOpenDevice(
          choice.empty() ? nullptr : choice.str().c_str(), &opened))
    return toError(problem);
  return device = share(opened, poolVulkanCloseDevice);
}

llvm::Expected<std::shared_ptr<PoolVulkanBundle>>
VulkanModule::getLoaded() const {
  if (llvm::Error error = checkProcess())
    return error;
  std::lock_guard lock(mutex);
  if (loaded && isUsable(device))
    return loaded;
  loaded.reset();
  device.reset();
  if (llvm::Error error = getDevice(deviceChoice).moveInto(device))
    return error;

  SmallVector<const void *> code;
  SmallVector<size_t> sizes;
  for (const Bundle::File &kernel : files.kernels) {
    code.push_back(kernel.contents.data());
    sizes.push_back(kernel.contents.size());
  }
  PoolVulkanBundle *made = nullptr;
  if (const char *problem =
          poolVulkanCreateBundle(device.get(), files.manifest.c_str(),
                                 code.data(), sizes.data(), code.size(), &made))
    return toError(problem);
  return loaded = share(made, poolVulkanDestroyBundle);
}

LogicalResult VulkanModule::load(ModuleOp module, StringRef choice) {
  Location nowhere = UnknownLoc::get(module.getContext());
  deviceChoice = choice;
  if (llvm::Error error = getDevice(choice).moveInto(device))
    return emitError(nowhere, toString(std::move(error)));
  const PoolVulkanDeviceInfo &info = *poolVulkanGetDeviceInfo(device.get());
  GpuTarget target{info.hasInt64 != 0, info.hasFloat64 != 0,
                   info.hasSubgroupArithmetic != 0, info.maxWorkgroupSize,
                   info.maxWorkgroupBytes};
  if (spirv::lookupTargetEnv(module))
    target = target.intersect(GpuTarget::lookUp(module));
  module->setAttr(spirv::getTargetEnvAttrName(),
                  target.toAttr(module.getContext()));

  PassManager pm(module.getContext());
  buildLowerToSpirvPipeline(pm, GpuPipelineOptions());
  if (failed(pm.run(module)))
    return failure();
  FailureOr<Bundle> made = Bundle::create(module, BundleTarget::Spirv);
  if (failed(made))
    return failure();
  files = std::move(*made);
  if (llvm::Error error = getLoaded().takeError())
    return emitError(nowhere, toString(std::move(error)));
  return success();
}

static SmallVector<PoolVulkanArray> onHost(ArrayRef<PoolArray> arrays) {
  return llvm::map_to_vector(
      arrays, [](PoolArray array) { return PoolVulkanArray{array, nullptr}; });
}

llvm::Error VulkanModule::getResultSizes(const std::string &function,
                                         ArrayRef<PoolArray> arguments,
                                         int64_t *sizes) const {
  auto bundle = getLoaded();
  if (!bundle)
    return bundle.takeError();
  return toError(poolVulkanGetResultSizes(bundle->get(), function.c_str(),
                                          onHost(arguments).data(),
                                          arguments.size(), sizes));
}

llvm::Error VulkanModule::run(const std::string &function,
                              ArrayRef<PoolArray> arguments,
                              ArrayRef<PoolArray> results) const {
  auto bundle = getLoaded();
  if (!bundle)
    return bundle.takeError();
  return toError(poolVulkanRun(bundle->get(), function.c_str(),
                               onHost(arguments).data(), arguments.size(),
                               onHost(results).data(), results.size(),
                               /*seconds=*/nullptr));
}

} // namespace mlir::pool
