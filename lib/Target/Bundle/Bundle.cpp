#include "Target/Bundle/Bundle.h"

#include "Program/EntryPoints/EntryPoints.h"
#include "Target/Bundle/Metal.h"
#include "Target/Bundle/Steps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

namespace json = llvm::json;

static constexpr int64_t kManifestVersion = 1;

static int64_t countWorkgroupBytes(gpu::GPUFuncOp kernel) {
  int64_t bytes = 0;
  kernel.walk([&](memref::AllocOp alloc) {
    bytes += alloc.getType().getNumElements() *
             (isa<VectorType>(alloc.getType().getElementType()) ? 8 : 4);
  });
  return bytes;
}

/// Adds the kernel in `module` to `bundle`, and returns its entry in the
/// manifest.
static FailureOr<json::Object>
addKernel(Bundle &bundle, gpu::GPUModuleOp module, BundleTarget target) {
  gpu::GPUFuncOp kernel = *module.getOps<gpu::GPUFuncOp>().begin();
  spirv::ModuleOp code = *module.getOps<spirv::ModuleOp>().begin();
  int64_t bindings =
      llvm::count_if(kernel.getArgumentTypes(), llvm::IsaPred<MemRefType>);
  SmallVector<uint32_t> words;
  spirv::SerializationOptions options;
  options.emitSymbolName = false;
  if (failed(spirv::serialize(code, words, options)))
    return failure();

  Bundle::File file{
      kernel.getName().str() + ".spv",
      {reinterpret_cast<const char *>(words.data()), 4 * words.size()}};
  if (target == BundleTarget::Metal) {
    if (llvm::is_contained(code.getVceTriple()->getCapabilities(),
                           spirv::Capability::Float64))
      return emitError(kernel.getLoc(), "this needs f64, which Metal lacks");
    llvm::Expected<std::string> source = translateToMetal(
        words, bindings, llvm::product_of(*kernel.getKnownBlockSize()));
    if (!source)
      return emitError(kernel.getLoc(), toString(source.takeError()));
    file = {kernel.getName().str() + ".metal", *source};
  }
  json::Array capabilities;
  for (spirv::Capability capability : code.getVceTriple()->getCapabilities())
    capabilities.push_back(spirv::stringifyCapability(capability));
  bundle.kernels.push_back(file);
  return json::Object{
      {"file", file.name},
      {"bytes", file.contents.size()},
      {"crc32", llvm::crc32(llvm::arrayRefFromStringRef(file.contents))},
      {"entry_point", kernel.getName().str()},
      {"workgroup_size", json::Array(*kernel.getKnownBlockSize())},
      {"workgroup_bytes", countWorkgroupBytes(kernel)},
      {"bindings", bindings},
      {"push_constants", kernel.getNumArguments() - bindings},
      {"capabilities", std::move(capabilities)}};
}

FailureOr<Bundle> Bundle::create(ModuleOp module, BundleTarget target) {
  Bundle bundle;
  json::Array kernels, functions;
  llvm::StringMap<int64_t> kernelNumbers;
  for (auto kernel : module.getOps<gpu::GPUModuleOp>()) {
    kernelNumbers[kernel.getName()] = static_cast<int64_t>(kernels.size());
    FailureOr<json::Object> entry = addKernel(bundle, kernel, target);
    if (failed(entry))
      return failure();
    kernels.push_back(std::move(*entry));
  }
  for (func::FuncOp function : getPublicFunctions(module)) {
    FailureOr<json::Object> entry = describeFunction(function, kernelNumbers);
    if (failed(entry))
      return failure();
    functions.push_back(std::move(*entry));
  }
  json::Value manifest = json::Object{
      {"version", kManifestVersion},
      {"target", target == BundleTarget::Metal ? "metal" : "spirv"},
      {"kernels", std::move(kernels)},
      {"functions", std::move(functions)}};
  bundle.manifest = llvm::formatv("{0:1}\n", manifest);
  return bundle;
}

} // namespace mlir::pool
