// From source text to an `Executable`.

#include "ExecutionEngine/Executable.h"

#include "ExecutionEngine/Jit.h"
#include "Program/EntryPoints/EntryPoints.h"

#include "Pipelines/CPU/EntryPointStage.h"
#include "Pipelines/Common/Stages.h"
#include "Target/Artifact/Source.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Dialect/IR/Pool.h"
#include "pool/InitAll.h"
#include "pool/Pipelines/Pipelines.h"

namespace mlir::pool {

/// Single-threaded, so that compiling leaves no threads behind.
static std::unique_ptr<MLIRContext> createContext() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerPoolDialect(registry);
  return std::make_unique<MLIRContext>(registry,
                                       MLIRContext::Threading::DISABLED);
}

static LogicalResult runPasses(ModuleOp module,
                               function_ref<void(PassManager &)> populate) {
  PassManager pm(module.getContext());
  populate(pm);
  return pm.run(module);
}

Function &Executable::addFunction(StringRef name, FunctionType type) {
  Function &function = functions.emplace_back();
  function.name = name;
  function.arguments = describeParameters(type.getInputs());
  function.results = describeParameters(type.getResults());
  return function;
}

LogicalResult Executable::lower(ModuleOp module, StringRef isa) {
  if (failed(runPasses(
          module, [&](PassManager &pm) { populateCheckedImportPasses(pm); })) ||
      failed(verifyCallable(module)))
    return failure();
  for (func::FuncOp source : getPublicFunctions(module))
    addFunction(source.getName(), source.getFunctionType());

  return runPasses(module, [&](PassManager &pm) {
    CpuPipelineOptions options;
    options.isa = isa.str();
    options.threads = true;
    pm.addPass(createCanonicalizerPass());
    populateEntryPointPasses(pm, options);
  });
}

LogicalResult Executable::build(ModuleOp module, StringRef isa) {
  Location nowhere = UnknownLoc::get(module.getContext());
  FailureOr<CpuTarget> target = CpuTarget::get(isa, nowhere);
  if (failed(target))
    return failure();
  if (isa != "host" && !target->runsOnHost())
    return emitError(nowhere) << "this CPU cannot run " << isa << " code";

  if (failed(lower(module, isa)))
    return failure();

  auto made = createJit(module, isa == "host" ? nullptr : &*target);
  if (!made)
    return emitError(nowhere, toString(made.takeError()));
  jit = std::move(*made);
  auto find = [&](const std::string &name,
                  Function::Entry &entry) -> LogicalResult {
    if (!module.lookupSymbol(name))
      return success();
    llvm::Expected<Function::Entry> found = jit->lookupPacked(name);
    if (!found)
      return emitError(nowhere, toString(found.takeError()));
    entry = *found;
    return success();
  };
  for (auto [position, function] : llvm::enumerate(functions))
    if (failed(find(getSizesEntryName(position), function.sizesEntry)) ||
        failed(find(getRunEntryName(position), function.runEntry)))
      return failure();
  return success();
}

LogicalResult Executable::buildForVulkan(ModuleOp module, StringRef device) {
  if (failed(vulkan.load(module, device)))
    return failure();
  for (func::FuncOp source : getPublicFunctions(module)) {
    auto type = cast<FunctionType>(
        source->getAttrOfType<TypeAttr>(kSignatureAttrName).getValue());
    addFunction(source.getName(), type).vulkan = &vulkan;
  }
  return success();
}

LogicalResult Executable::buildReference(OwningOpRef<ModuleOp> module) {
  auto program = interpreter::Program::load(std::move(module));
  if (failed(program))
    return failure();
  reference = std::move(*program);
  for (func::FuncOp source : reference->getFunctions()) {
    Function &function =
        addFunction(source.getName(), source.getFunctionType());
    function.reference = reference.get();
    function.position = functions.size() - 1;
  }
  // Calls may make types and attributes, on several threads at once. This turns
  // on the locks for that, and starts no thread.
  context->enableMultithreading();
  return success();
}

llvm::Expected<std::unique_ptr<Executable>>
Executable::compile(StringRef source, StringRef sourceName, StringRef target,
                    StringRef isa) {
  auto [kind, device] = target.split(':');
  if (target != "cpu" && target != "reference" && kind != "vulkan")
    return llvm::createStringError(
        "expected the target to be cpu, vulkan or reference, found '" + target +
        "'");
  auto executable = std::make_unique<Executable>();
  executable->context = createContext();
  {
    std::string diagnostics;
    llvm::raw_string_ostream stream(diagnostics);
    Source file(source, sourceName, *executable->context, stream);
    OwningOpRef<ModuleOp> module = file.parse();
    if (!module ||
        failed(kind == "vulkan" ? executable->buildForVulkan(*module, device)
               : kind == "cpu" ? executable->build(*module, isa)
                               : executable->buildReference(std::move(module))))
      return llvm::createStringError(StringRef(diagnostics).rtrim());
  }
  if (!executable->reference)
    executable->context.reset();
  return executable;
}

} // namespace mlir::pool
