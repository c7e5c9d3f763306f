#include "ObjectFile/ObjectFile.h"

#include "Conversion/CallingConvention/EntryPoints.h"
#include "ObjectFile/CFunction.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

namespace mlir::pool {

static FailureOr<std::unique_ptr<llvm::TargetMachine>>
createMachine(const ObjectOptions &options, Location nowhere) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::Triple triple(llvm::Triple::normalize(
      options.triple.empty() ? llvm::sys::getProcessTriple() : options.triple));
  bool isX86 = triple.getArch() == llvm::Triple::x86_64 && !triple.isX32();
  bool isArm =
      triple.getArch() == llvm::Triple::aarch64 && triple.isAArch64(64);
  bool isUsual = triple.isOSBinFormatELF() ||
                 (triple.isOSBinFormatMachO() && triple.isOSDarwin()) ||
                 (triple.isOSBinFormatCOFF() && triple.isOSWindows());
  if (!(isX86 || isArm) || !isUsual)
    return emitError(nowhere)
           << "expected a triple for x86_64 or aarch64, found '"
           << options.triple << "'";
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return emitError(nowhere, problem);

  std::string cpu = options.cpu;
  llvm::SubtargetFeatures features;
  if (cpu == "native" || (cpu.empty() && options.triple.empty())) {
    cpu = llvm::sys::getHostCPUName();
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      features.AddFeature(feature.getKey(), feature.getValue());
  } else if (cpu.empty()) {
    cpu = isX86 ? "x86-64" : "generic";
  }
  // LLVM aborts on a CPU that it cannot use.
  auto describe = [&](StringRef name) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        target->createMCSubtargetInfo(triple, name, ""));
  };
  if (!describe("")->isCPUStringValid(cpu) ||
      (isX86 && !describe(cpu)->checkFeatures("+64bit")))
    return emitError(nowhere)
           << "'" << cpu << "' is not a CPU for " << triple.str();
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu, features.getString(), {}, llvm::Reloc::PIC_));
}

static std::string getIsa(const llvm::TargetMachine &machine) {
  const llvm::MCSubtargetInfo &cpu = *machine.getMCSubtargetInfo();
  if (machine.getTargetTriple().isAArch64())
    return "neon";
  if (cpu.checkFeatures("+avx512bw"))
    return "avx512";
  return cpu.checkFeatures("+avx2") ? "avx2" : "sse4.2";
}

static std::string toIdentifier(std::string name) {
  std::replace_if(name.begin(), name.end(), std::not_fn(llvm::isAlnum), '_');
  return name;
}

static FailureOr<std::vector<CFunction>>
describeFunctions(ModuleOp module, StringRef prefix,
                  const llvm::Triple &triple) {
  std::vector<CFunction> functions;
  llvm::StringSet<> taken = {"PoolContext", "poolAllocate", "poolFail",
                             "poolFree", "poolParallelFor"};
  // LLVM may call any function of the C library.
  llvm::TargetLibraryInfoImpl library(triple);
  auto take = [&](StringRef name) {
    llvm::LibFunc known{};
    return !library.getLibFunc(name, known) && taken.insert(name).second;
  };
  for (auto other : module.getOps<SymbolOpInterface>())
    if (!other.isPublic() || !isa<func::FuncOp>(other))
      taken.insert(other.getName());
  for (func::FuncOp source : getPublicFunctions(module)) {
    CFunction function = {toIdentifier((prefix + source.getName()).str()),
                          describeParameters(source.getArgumentTypes()),
                          describeParameters(source.getResultTypes())};
    if (!take(function.name) ||
        (function.hasDynamicResults() && !take(function.getSizesName())))
      return source.emitError()
             << "the C name '" << function.name << "' clashes with another";
    functions.push_back(std::move(function));
  }
  if (functions.empty())
    return module.emitError("there is no public function to compile");
  return functions;
}

static FailureOr<std::string> emitObject(ModuleOp lowered,
                                         ArrayRef<CFunction> functions,
                                         llvm::TargetMachine &machine) {
  registerBuiltinDialectTranslation(*lowered.getContext());
  registerLLVMDialectTranslation(*lowered.getContext());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(lowered, context);
  if (!module)
    return failure();
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  exportFunctions(*module, functions);
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/2, /*sizeLevel=*/0, &machine)(module.get()))
    return lowered.emitError(toString(std::move(error)));

  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return lowered.emitError("LLVM cannot write object files for this triple");
  passes.run(*module);
  return std::string(bytes);
}

FailureOr<ObjectFile> ObjectFile::create(ModuleOp module,
                                         const ObjectOptions &options) {
  Location nowhere = UnknownLoc::get(module.getContext());
  if (options.prefix.empty() || llvm::isDigit(options.prefix[0]) ||
      toIdentifier(options.prefix) != options.prefix)
    return emitError(nowhere)
           << "expected a C identifier as the prefix, found '" << options.prefix
           << "'";
  auto made = createMachine(options, nowhere);
  if (failed(made))
    return failure();
  llvm::TargetMachine &machine = **made;

  PassManager import(module.getContext()), lower(module.getContext());
  populateCheckedImportPasses(import, /*matchesLinalg=*/true);
  if (failed(import.run(module)) || failed(verifyCallable(module)))
    return failure();
  auto functions =
      describeFunctions(module, options.prefix, machine.getTargetTriple());
  CpuPipelineOptions pipeline;
  pipeline.isa = getIsa(machine);
  pipeline.threads = true;
  pipeline.remarks = options.remarks;
  lower.addPass(createCanonicalizerPass());
  populateEntryPointPasses(lower, pipeline);
  if (failed(functions) || failed(lower.run(module)))
    return failure();

  FailureOr<std::string> object = emitObject(module, *functions, machine);
  if (failed(object))
    return failure();
  std::string description = (machine.getTargetCPU() + " (" +
                             machine.getTargetTriple().getArchName() + ")")
                                .str();
  return ObjectFile{*object, writeHeader(*functions, description)};
}

} // namespace mlir::pool
