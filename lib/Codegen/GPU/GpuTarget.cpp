#include "Codegen/GPU/GpuTarget.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Builders.h"

namespace mlir::pool {

using spirv::Capability;

/// What `GpuTarget::hasNarrowTypes` takes in SPIR-V.
static constexpr Capability kNarrowTypeCapabilities[] = {
    Capability::Int8, Capability::Int16, Capability::StorageBuffer8BitAccess,
    Capability::StorageBuffer16BitAccess};

/// What all GPUs have that LLVM compiles for, through NVVM or ROCDL. An AMD GPU
/// may have 64 threads in a subgroup, which then hold two groups of 32.
static GpuTarget getLLVMTarget() {
  GpuTarget target;
  target.hasInt64 = target.hasFloat64 = true;
  target.hasSubgroupArithmetic = false;
  target.maxWorkgroupSize = 1024;
  target.maxWorkgroupBytes = 48 << 10;
  target.shuffleWidth = 32;
  target.hasExactFloatMaxima = target.hasNarrowTypes = true;
  target.limitsLoops = target.isForBundle = false;
  return target;
}

FailureOr<GpuTarget> GpuTarget::get(StringRef name, Operation *op) {
  if (name == "vulkan")
    return lookUp(op);
  if (name == "llvm")
    return getLLVMTarget();
  return emitError(op->getLoc(), "expected the target vulkan or llvm, found '")
         << name << "'";
}

GpuTarget GpuTarget::lookUp(Operation *op) {
  spirv::TargetEnvAttr attribute = spirv::lookupTargetEnv(op);
  if (!attribute)
    return {};
  spirv::TargetEnv environment(attribute);
  spirv::ResourceLimitsAttr limits = attribute.getResourceLimits();
  int64_t threads = limits.getMaxComputeWorkgroupInvocations();
  // The kernels put all threads of a workgroup on its first axis, so the limit
  // on that axis applies too.
  if (ArrayAttr sizes = limits.getMaxComputeWorkgroupSize();
      sizes && !sizes.empty())
    if (auto width = dyn_cast<IntegerAttr>(sizes[0]))
      threads = std::min(threads, width.getValue().getSExtValue());
  auto allows = [&](Capability wanted) { return environment.allows(wanted); };
  return {allows(Capability::Int64),
          allows(Capability::Float64),
          allows(Capability::GroupNonUniformArithmetic),
          llvm::all_of(kNarrowTypeCapabilities, allows),
          threads,
          limits.getMaxComputeSharedMemorySize()};
}

std::string GpuTarget::describe() const {
  // This stops compiling if the struct gains a field that the text would lack.
  auto [int64, float64, subgroups, narrow, threads, bytes, bindings,
        bindingBytes, shuffles, maxima, loops, bundle] = *this;
  std::string text;
  for (int64_t field : std::initializer_list<int64_t>{
           int64, float64, subgroups, narrow, threads, bytes, bindings,
           bindingBytes, shuffles, maxima, loops, bundle})
    text += std::to_string(field) + " ";
  return text;
}

GpuTarget GpuTarget::intersect(const GpuTarget &other) const {
  return {hasInt64 && other.hasInt64,
          hasFloat64 && other.hasFloat64,
          hasSubgroupArithmetic && other.hasSubgroupArithmetic,
          hasNarrowTypes && other.hasNarrowTypes,
          std::min(maxWorkgroupSize, other.maxWorkgroupSize),
          std::min(maxWorkgroupBytes, other.maxWorkgroupBytes),
          std::min(maxBindings, other.maxBindings)};
}

spirv::TargetEnvAttr GpuTarget::toAttr(MLIRContext *context) const {
  context->loadDialect<spirv::SPIRVDialect>();
  SmallVector<Capability> capabilities = {Capability::Shader};
  if (hasInt64)
    capabilities.push_back(Capability::Int64);
  if (hasFloat64)
    capabilities.push_back(Capability::Float64);
  if (hasSubgroupArithmetic)
    capabilities.push_back(Capability::GroupNonUniformArithmetic);
  SmallVector<spirv::Extension> extensions = {
      spirv::Extension::SPV_KHR_storage_buffer_storage_class};
  if (hasNarrowTypes) {
    llvm::append_range(capabilities, kNarrowTypeCapabilities);
    extensions.append({spirv::Extension::SPV_KHR_8bit_storage,
                       spirv::Extension::SPV_KHR_16bit_storage});
  }
  auto threads = static_cast<int>(maxWorkgroupSize);
  auto limits = spirv::ResourceLimitsAttr::get(
      context, static_cast<int>(maxWorkgroupBytes), threads,
      Builder(context).getI32ArrayAttr({threads, 1, 1}), /*subgroup_size=*/32,
      std::nullopt, std::nullopt, ArrayAttr(), ArrayAttr());
  // The kernels need only SPIR-V 1.3, which lets them run on Vulkan 1.1.
  auto triple = spirv::VerCapExtAttr::get(spirv::Version::V_1_3, capabilities,
                                          extensions, context);
  return spirv::TargetEnvAttr::get(triple, limits, spirv::ClientAPI::Vulkan);
}

} // namespace mlir::pool
