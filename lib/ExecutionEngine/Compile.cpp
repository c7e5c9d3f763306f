// From source text to an `Executable`.

#include "ExecutionEngine/Executable.h"

#include "Conversion/CallingConvention/EntryPoints.h"
#include "ExecutionEngine/Jit.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/IR/Pool.h"
#include "pool/Dialect/Transforms/Passes.h"
#include "pool/InitAll.h"
#include "pool/Pipelines/Pipelines.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pool {

/// Single-threaded, so that compiling leaves no threads behind.
static std::unique_ptr<MLIRContext> createContext() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerPoolDialect(registry);
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  return context;
}

static PoolKind getKind(Type type) {
  if (isa<TensorType>(type))
    return PoolKindTensor;
  if (isa<MemRefType>(type))
    return PoolKindMemRef;
  return getShapeSize(type) ? PoolKindShape : PoolKindScalar;
}

static std::vector<Parameter> describe(TypeRange types) {
  std::vector<Parameter> parameters;
  for (Type type : types) {
    MemRefType carrier = getCarrierType(type);
    Type element = carrier.getElementType();
    unsigned bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
    if (element.isIndex() || element.isSignedInteger())
      element = IntegerType::get(type.getContext(), bits);
    parameters.push_back(
        {getKind(type), llvm::to_string(element), llvm::divideCeil(bits, 8),
         llvm::map_to_vector(carrier.getShape(), [](int64_t size) {
           return ShapedType::isDynamic(size) ? -1 : size;
         })});
  }
  return parameters;
}

static LogicalResult runPasses(ModuleOp module,
                               function_ref<void(PassManager &)> populate) {
  PassManager pm(module.getContext());
  populate(pm);
  return pm.run(module);
}

LogicalResult Executable::lower(ModuleOp module, bool isReference,
                                StringRef isa) {
  if (failed(runPasses(module,
                       [&](PassManager &pm) {
                         // Nothing is simplified yet: the reference runs the
                         // ops as they are written.
                         pm.addPass(
                             createInlinerPass({}, [](OpPassManager &) {}));
                         pm.addPass(createInferShapesPass());
                         populateImportPasses(pm);
                         pm.addPass(createInferShapesPass());
                         if (!isReference)
                           pm.addPass(createLinalgToPoolPass());
                         pm.addPass(createInsertChecksPass());
                       })) ||
      failed(verifyCallable(module)))
    return failure();
  for (func::FuncOp source : getPublicFunctions(module)) {
    Function &function = functions.emplace_back();
    function.name = source.getName();
    function.arguments = describe(source.getArgumentTypes());
    function.results = describe(source.getResultTypes());
  }

  if (isReference && failed(replaceWithReferenceCalls(module, interpretedOps)))
    return failure();
  return runPasses(module, [&](PassManager &pm) {
    CpuPipelineOptions options;
    options.isa = isa.str();
    options.threads = true;
    if (!isReference)
      pm.addPass(createCanonicalizerPass());
    pm.addPass(createPoolToCorePass());
    pm.addPass(createCreateEntryPointsPass());
    populateBufferizationPasses(pm);
    pm.addPass(createInsertChecksPass({/*views=*/true}));
    populateVectorizationPasses(pm, options);
    populateToLLVMPasses(pm, options);
  });
}

LogicalResult Executable::build(ModuleOp module, bool isReference,
                                StringRef isa) {
  Location nowhere = UnknownLoc::get(module.getContext());
  FailureOr<CpuTarget> target = CpuTarget::get(isa, nowhere);
  if (failed(target))
    return failure();
  if (isa != "host" && !target->runsOnHost())
    return emitError(nowhere) << "this CPU cannot run " << isa << " code";

  if (failed(lower(module, isReference, isa)))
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

llvm::Expected<std::unique_ptr<Executable>>
Executable::compile(StringRef source, StringRef sourceName, StringRef target,
                    StringRef isa) {
  if (target != "cpu" && target != "reference")
    return llvm::createStringError(
        "expected the target to be cpu or reference, found '" + target + "'");
  auto executable = std::make_unique<Executable>();
  executable->context = createContext();
  MLIRContext *context = executable->context.get();
  {
    // Editors on Windows start a file with this.
    source.consume_front("\xEF\xBB\xBF");
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBufferCopy(source, sourceName), {});
    std::string diagnostics;
    llvm::raw_string_ostream stream(diagnostics);
    SourceMgrDiagnosticHandler handler(sources, context, stream);
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, context);
    if (!module ||
        failed(executable->build(*module, target == "reference", isa)))
      return llvm::createStringError(StringRef(diagnostics).rtrim());
  }
  if (executable->interpretedOps.empty())
    executable->context.reset();
  return executable;
}

} // namespace mlir::pool
