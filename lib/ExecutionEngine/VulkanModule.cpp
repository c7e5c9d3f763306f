#include "ExecutionEngine/VulkanModule.h"

#include "Bundle/Bundle.h"
#include "Target/GpuTarget.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "pool/Pipelines/Pipelines.h"

#include <mutex>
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

/// Devices stay open, since a driver may be gone by the time the process exits.
static llvm::Expected<PoolVulkanDevice *> getDevice(StringRef choice) {
  if (llvm::Error error = checkProcess())
    return error;
  static std::mutex mutex;
  static llvm::StringMap<PoolVulkanDevice *> devices;
  std::lock_guard lock(mutex);
  PoolVulkanDevice *&device = devices[choice];
  if (!device)
    if (const char *problem = poolVulkanOpenDevice(
            choice.empty() ? nullptr : choice.str().c_str(), &device))
      return toError(problem);
  return device;
}

VulkanModule::~VulkanModule() {
  if (bundle && !errorToBool(checkProcess()))
    poolVulkanDestroyBundle(bundle);
}

LogicalResult VulkanModule::load(ModuleOp module, StringRef choice) {
  Location nowhere = UnknownLoc::get(module.getContext());
  llvm::Expected<PoolVulkanDevice *> device = getDevice(choice);
  if (!device)
    return emitError(nowhere, toString(device.takeError()));
  const PoolVulkanDeviceInfo &info = *poolVulkanGetDeviceInfo(*device);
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
  FailureOr<Bundle> files = Bundle::create(module, BundleTarget::Spirv);
  if (failed(files))
    return failure();
  SmallVector<const void *> code;
  SmallVector<size_t> sizes;
  for (const Bundle::File &kernel : files->kernels) {
    code.push_back(kernel.contents.data());
    sizes.push_back(kernel.contents.size());
  }
  if (const char *problem =
          poolVulkanCreateBundle(*device, files->manifest.c_str(), code.data(),
                                 sizes.data(), code.size(), &bundle))
    return emitError(nowhere, problem);
  return success();
}

static SmallVector<PoolVulkanArray> onHost(ArrayRef<PoolArray> arrays) {
  return llvm::map_to_vector(
      arrays, [](PoolArray array) { return PoolVulkanArray{array, nullptr}; });
}

llvm::Error VulkanModule::getResultSizes(const std::string &function,
                                         ArrayRef<PoolArray> arguments,
                                         int64_t *sizes) const {
  return toError(poolVulkanGetResultSizes(bundle, function.c_str(),
                                          onHost(arguments).data(),
                                          arguments.size(), sizes));
}

llvm::Error VulkanModule::run(const std::string &function,
                              ArrayRef<PoolArray> arguments,
                              ArrayRef<PoolArray> results) const {
  if (llvm::Error error = checkProcess())
    return error;
  return toError(poolVulkanRun(
      bundle, function.c_str(), onHost(arguments).data(), arguments.size(),
      onHost(results).data(), results.size(), /*seconds=*/nullptr));
}

} // namespace mlir::pool
