#include "Target/Bundle/Bundle.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Lanes.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Target/Bundle/Metal.h"
#include "Target/Bundle/Steps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

namespace json = llvm::json;

static constexpr int64_t kManifestVersion = 1;

namespace {
/// One kernel, as `--pool-lower-to-spirv` leaves it in a `gpu.module`: in the
/// gpu dialect, which describes its interface, and beside that in SPIR-V.
struct LoweredKernel {
  explicit LoweredKernel(gpu::GPUModuleOp module)
      : function(*module.getOps<gpu::GPUFuncOp>().begin()),
        code(*module.getOps<spirv::ModuleOp>().begin()) {}

  /// Each memref argument is a binding, and each other one a push constant.
  int64_t countBindings() {
    return llvm::count_if(function.getArgumentTypes(),
                          llvm::IsaPred<MemRefType>);
  }

  gpu::GPUFuncOp function;
  spirv::ModuleOp code;
};
} // namespace

/// An element of workgroup memory is an integer, or a vector of those.
static int64_t countWorkgroupBytes(gpu::GPUFuncOp kernel) {
  int64_t bytes = 0;
  kernel.walk([&](memref::AllocOp alloc) {
    Type element = alloc.getType().getElementType();
    auto vector = dyn_cast<VectorType>(element);
    bytes += alloc.getType().getNumElements() *
             (vector ? vector.getNumElements() : 1) * getElementBytes(element);
  });
  return bytes;
}

static FailureOr<Bundle::File> writeKernelFile(LoweredKernel kernel,
                                               KernelLanguage language) {
  SmallVector<uint32_t> words;
  spirv::SerializationOptions options;
  options.emitSymbolName = false;
  if (failed(spirv::serialize(kernel.code, words, options)))
    return failure();
  std::string name = kernel.function.getName().str();
  if (language == KernelLanguage::Spirv)
    return Bundle::File{
        name + ".spv",
        {reinterpret_cast<const char *>(words.data()), words.size_in_bytes()}};

  Location location = kernel.function.getLoc();
  if (llvm::is_contained(kernel.code.getVceTriple()->getCapabilities(),
                         spirv::Capability::Float64))
    return emitError(location, "this needs f64, which Metal lacks");
  llvm::Expected<std::string> source =
      translateToMetal(words, kernel.countBindings(),
                       llvm::product_of(*kernel.function.getKnownBlockSize()));
  if (!source)
    return emitError(location, toString(source.takeError()));
  return Bundle::File{name + ".metal", *source};
}

/// The entry of `kernel` in the manifest, where `file` holds its code.
static json::Object describeKernel(LoweredKernel kernel,
                                   const Bundle::File &file) {
  json::Array capabilities;
  for (spirv::Capability capability :
       kernel.code.getVceTriple()->getCapabilities())
    capabilities.push_back(spirv::stringifyCapability(capability));
  int64_t bindings = kernel.countBindings();
  return json::Object{
      {"file", file.name},
      {"bytes", file.contents.size()},
      {"crc32", llvm::crc32(llvm::arrayRefFromStringRef(file.contents))},
      {"entry_point", kernel.function.getName().str()},
      {"workgroup_size", json::Array(*kernel.function.getKnownBlockSize())},
      {"workgroup_bytes", countWorkgroupBytes(kernel.function)},
      {"bindings", bindings},
      {"push_constants", kernel.function.getNumArguments() - bindings},
      {"capabilities", std::move(capabilities)}};
}

/// The signature that `function` had before its tensors became memrefs.
static FunctionSignature getRecordedSignature(func::FuncOp function) {
  Type type = function->getAttrOfType<TypeAttr>(kSignatureAttrName).getValue();
  return FunctionSignature::get(function.getName(), cast<FunctionType>(type));
}

/// Makes the artifact of a module that `--pool-lower-to-spirv` has lowered.
static FailureOr<Artifact> packBundle(ModuleOp module,
                                      KernelLanguage language) {
  Bundle bundle;
  json::Array kernels;
  llvm::StringMap<int64_t> kernelNumbers;
  for (auto gpuModule : module.getOps<gpu::GPUModuleOp>()) {
    LoweredKernel kernel(gpuModule);
    FailureOr<Bundle::File> file = writeKernelFile(kernel, language);
    if (failed(file))
      return failure();
    kernelNumbers[gpuModule.getName()] = static_cast<int64_t>(kernels.size());
    kernels.push_back(describeKernel(kernel, *file));
    bundle.kernels.push_back(std::move(*file));
  }

  std::vector<FunctionSignature> signatures;
  json::Array functions;
  for (func::FuncOp function : getPublicFunctions(module)) {
    signatures.push_back(getRecordedSignature(function));
    FailureOr<json::Object> entry =
        describeFunction(function, signatures.back(), kernelNumbers);
    if (failed(entry))
      return failure();
    functions.push_back(std::move(*entry));
  }

  json::Value manifest = json::Object{
      {"version", kManifestVersion},
      {"target", language == KernelLanguage::Metal ? "metal" : "spirv"},
      {"kernels", std::move(kernels)},
      {"functions", std::move(functions)}};
  bundle.manifest = llvm::formatv("{0:1}\n", manifest);
  return Artifact{std::move(signatures), std::move(bundle)};
}

static void setTargetEnvironment(ModuleOp module, GpuTarget device) {
  if (spirv::lookupTargetEnv(module))
    device = device.intersect(GpuTarget::lookUp(module));
  module->setAttr(spirv::getTargetEnvAttrName(),
                  device.toAttr(module.getContext()));
}

FailureOr<Artifact> compileToBundle(ModuleOp module,
                                    const BundleOptions &options) {
  if (options.device)
    setTargetEnvironment(module, *options.device);
  if (options.language == KernelLanguage::Metal &&
      !spirv::lookupTargetEnv(module)) {
    GpuTarget anyMetalDevice;
    anyMetalDevice.hasNarrowTypes = true;
    setTargetEnvironment(module, anyMetalDevice);
  }
  GpuPipelineOptions pipeline;
  pipeline.remarks = options.remarks;
  if (options.language == KernelLanguage::Metal)
    pipeline.maxBindings = kMetalBindings;
  else if (options.device)
    pipeline.maxBindings = options.device->maxBindings;
  if (options.device)
    pipeline.maxBindingBytes = options.device->maxBindingBytes;
  PassManager pm(module.getContext());
  buildLowerToSpirvPipeline(pm, pipeline);
  if (failed(pm.run(module)))
    return failure();
  return packBundle(module, options.language);
}

} // namespace mlir::pool
