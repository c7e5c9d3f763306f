#include "Target/ObjectFile/ObjectFile.h"

#include "Pipelines/CPU/EntryPointStage.h"
#include "Pipelines/Common/Stages.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Target/ObjectFile/CFunction.h"
#include "Target/ObjectFile/NarrowFloats.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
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
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::pool {

/// The oldest CPU of `triple`.
static StringRef getBaselineCpu(const llvm::Triple &triple) {
  if (triple.isX86())
    return "x86-64";
  return triple.isMacOSX() ? "apple-m1" : "generic";
}

static FailureOr<std::unique_ptr<llvm::TargetMachine>>
createBaselineMachine(const ObjectOptions &options, Location nowhere) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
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
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, getBaselineCpu(triple), "", {}, llvm::Reloc::PIC_));
}

static std::string toIdentifier(std::string name) {
  std::replace_if(name.begin(), name.end(), std::not_fn(llvm::isAlnum), '_');
  return name;
}

static FailureOr<std::vector<CFunction>>
describeFunctions(ModuleOp module, StringRef prefix,
                  const llvm::Triple &triple) {
  std::vector<CFunction> functions;
  llvm::StringSet<> taken = {"PoolContext", "getauxval", "poolAllocate",
                             "poolFail",    "poolFree",  "poolParallelFor"};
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

/// Schedules and lowers a copy of `imported` for `variant`.
static std::unique_ptr<llvm::Module> lowerVariant(ModuleOp imported,
                                                  const Variant &variant,
                                                  bool remarks,
                                                  llvm::LLVMContext &context) {
  CpuPipelineOptions pipeline;
  pipeline.isa = variant.isa.str();
  pipeline.threads = true;
  pipeline.remarks = remarks;
  PassManager pm(imported.getContext());
  pm.addPass(createCanonicalizerPass());
  populateEntryPointPasses(pm, pipeline);
  OwningOpRef<ModuleOp> copy = imported.clone();
  if (failed(pm.run(*copy)))
    return nullptr;
  registerBuiltinDialectTranslation(*imported.getContext());
  registerLLVMDialectTranslation(*imported.getContext());
  return translateModuleToLLVMIR(*copy, context);
}

static FailureOr<std::string> emitObject(llvm::Module &module,
                                         llvm::TargetMachine &machine,
                                         Location location) {
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/2, /*sizeLevel=*/0, &machine)(&module))
    return emitError(location, toString(std::move(error)));
  defineNarrowFloatConversions(module);

  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return emitError(location,
                     "LLVM cannot write object files for this triple");
  passes.run(module);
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
  auto made = createBaselineMachine(options, nowhere);
  if (failed(made))
    return failure();
  llvm::TargetMachine &machine = **made;
  const llvm::Triple &triple = machine.getTargetTriple();
  auto variants = chooseVariants(machine, options.cpu, nowhere);
  if (failed(variants))
    return failure();

  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  StringAttr::get(module.getContext(), triple.str()));
  PassManager import(module.getContext());
  populateCheckedImportPasses(import);
  if (failed(import.run(module)) || failed(verifyCallable(module)))
    return failure();
  auto functions = describeFunctions(module, options.prefix, triple);
  if (failed(functions))
    return failure();

  llvm::LLVMContext context;
  llvm::Module linked("pool", context);
  linked.setTargetTriple(triple);
  linked.setDataLayout(machine.createDataLayout());
  for (const Variant &variant : *variants) {
    if (options.remarks && variants->size() > 1)
      emitRemark(nowhere) << "the schedules for " << variant.cpu << " follow";
    std::unique_ptr<llvm::Module> code =
        lowerVariant(module, variant, options.remarks, context);
    if (!code)
      return failure();
    addVariant(linked, std::move(code), variant);
  }
  exportFunctions(linked, *functions, *variants);
  FailureOr<std::string> object = emitObject(linked, machine, nowhere);
  if (failed(object))
    return failure();
  std::string cpus =
      llvm::join(llvm::map_range(*variants, std::mem_fn(&Variant::cpu)), ", ");
  return ObjectFile{
      *object,
      writeHeader(*functions, cpus + " (" + triple.getArchName().str() + ")")};
}

} // namespace mlir::pool
