#include "ExecutionEngine/VulkanRunner.h"

#include "ExecutionEngine/VulkanDevices.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <mutex>

namespace mlir::pool {

using SharedBundle = std::shared_ptr<PoolVulkanBundle>;

/// Builds the pipelines of the kernels in `bundle`.
static llvm::Expected<SharedBundle> createPipelines(PoolVulkanDevice *device,
                                                    const Bundle &bundle) {
  SmallVector<const void *> code;
  SmallVector<size_t> sizes;
  for (const Bundle::File &kernel : bundle.kernels) {
    code.push_back(kernel.contents.data());
    sizes.push_back(kernel.contents.size());
  }
  PoolVulkanBundle *created = nullptr;
  if (const char *problem =
          poolVulkanCreateBundle(device, bundle.manifest.c_str(), code.data(),
                                 sizes.data(), code.size(), &created))
    return toError(problem);
  return shareHandle(created, poolVulkanDestroyBundle);
}

static SmallVector<PoolVulkanArray> onHost(ArrayRef<PoolArray> arrays) {
  return llvm::map_to_vector(arrays, [](PoolArray array) {
    return PoolVulkanArray{array, /*buffer=*/nullptr};
  });
}

llvm::Expected<ResultSizes>
OnDeviceRunner::getResultSizes(size_t position,
                               ArrayRef<PoolArray> arguments) const {
  return getResultSizesOnDevice(position, onHost(arguments));
}

llvm::Error OnDeviceRunner::run(size_t position, ArrayRef<PoolArray> arguments,
                                ArrayRef<PoolArray> results) const {
  if (llvm::Error error = checkResultsBeforeRun(position, arguments, results))
    return error;
  return enqueue(position, onHost(arguments), onHost(results));
}

namespace {
class VulkanRunner : public OnDeviceRunner {
public:
  VulkanRunner(ArrayRef<FunctionSignature> signatures, Bundle bundle,
               StringRef deviceChoice)
      : OnDeviceRunner(signatures), bundle(std::move(bundle)),
        deviceChoice(deviceChoice) {}

  /// The pipelines of the bundle. They are built on first use, and again after
  /// their device was lost.
  llvm::Expected<SharedBundle> getPipelines() const {
    if (llvm::Error error = refuseForkedChild())
      return error;
    std::lock_guard lock(mutex);
    if (pipelines && isUsable(device))
      return pipelines;
    pipelines.reset();
    device.reset();
    if (llvm::Error error = getDevice(deviceChoice).moveInto(device))
      return error;
    if (llvm::Error error =
            createPipelines(device.get(), bundle).moveInto(pipelines))
      return error;
    return pipelines;
  }

  llvm::Expected<ResultSizes>
  getResultSizesOnDevice(size_t position,
                         ArrayRef<PoolVulkanArray> arguments) const override {
    llvm::Expected<SharedBundle> loaded = getPipelines();
    if (!loaded)
      return loaded.takeError();
    const FunctionSignature &function = getSignatures()[position];
    ResultSizes sizes = function.getResultSizes();
    if (const char *problem = poolVulkanGetResultSizes(
            loaded->get(), function.name.c_str(), arguments.data(),
            arguments.size(), sizes.data()))
      return toError(problem);
    return sizes;
  }

  llvm::Error enqueue(size_t position, ArrayRef<PoolVulkanArray> arguments,
                      ArrayRef<PoolVulkanArray> results) const override {
    llvm::Expected<SharedBundle> loaded = getPipelines();
    if (!loaded)
      return loaded.takeError();
    return toError(poolVulkanEnqueue(
        loaded->get(), getSignatures()[position].name.c_str(), arguments.data(),
        arguments.size(), results.data(), results.size()));
  }

  bool exceedsBinding(size_t position,
                      ArrayRef<PoolVulkanArray> arguments) const override {
    std::optional<SharedBundle> loaded =
        llvm::expectedToOptional(getPipelines());
    if (!loaded)
      return false;
    size_t bytes = 0;
    // A call can be refused for its number of elements before its sizes are
    // known.
    if (const char *problem = poolVulkanGetLargestBuffer(
            loaded->get(), getSignatures()[position].name.c_str(),
            arguments.data(), arguments.size(), &bytes))
      return StringRef(problem).contains("[gpu-limit]");
    std::lock_guard lock(mutex);
    return device &&
           bytes > static_cast<size_t>(
                       poolVulkanGetDeviceInfo(device.get())->maxBindingBytes);
  }

private:
  Bundle bundle;
  std::string deviceChoice;

  /// Guards `device` and `pipelines`. Those are shared pointers because a call
  /// may still be using them when another thread replaces a lost device.
  mutable std::mutex mutex;
  mutable SharedDevice device;
  mutable SharedBundle pipelines;
};
} // namespace

llvm::Expected<GpuTarget> describeVulkanDevice(StringRef device) {
  llvm::Expected<SharedDevice> opened = getDevice(device);
  if (!opened)
    return opened.takeError();
  const PoolVulkanDeviceInfo &info = *poolVulkanGetDeviceInfo(opened->get());
  GpuTarget target;
  target.hasInt64 = info.hasInt64 != 0;
  target.hasFloat64 = info.hasFloat64 != 0;
  target.hasSubgroupArithmetic = info.hasSubgroupArithmetic != 0;
  target.hasNarrowTypes = info.hasNarrowTypes != 0;
  target.maxWorkgroupSize = info.maxWorkgroupSize;
  target.maxWorkgroupBytes = info.maxWorkgroupBytes;
  target.maxBindings = info.maxBindings;
  target.maxBindingBytes = info.maxBindingBytes;
  return target;
}

llvm::Expected<std::unique_ptr<OnDeviceRunner>>
loadOnVulkan(ArrayRef<FunctionSignature> signatures, const Bundle &bundle,
             StringRef device) {
  auto runner = std::make_unique<VulkanRunner>(signatures, bundle, device);
  if (llvm::Error error = runner->getPipelines().takeError())
    return error;
  return runner;
}

} // namespace mlir::pool
