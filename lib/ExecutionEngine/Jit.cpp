#include "ExecutionEngine/Jit.h"

#include "Target/ObjectFile/NarrowFloats.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/ExecutionEngine/Orc/Mangling.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

namespace mlir::pool {

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const CpuTarget *baseline) {
  static const bool lacksTarget = llvm::InitializeNativeTarget() ||
                                  llvm::InitializeNativeTargetAsmPrinter();
  if (lacksTarget)
    return llvm::createStringError(
        "this LLVM cannot generate code for this CPU");
  auto builder = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!builder)
    return builder.takeError();
  if (baseline)
    builder->setCPU(baseline->baselineCpu.str()).setFeatures("");
  return builder->createTargetMachine();
}

/// The JIT sees only the process's global symbols. This also sees the libraries
/// that were loaded privately along with this one, as Python does it.
static void *findSymbol(StringRef name) {
  return dlsym(RTLD_DEFAULT, name.str().c_str());
}

/// LLVM calls these where the CPU lacks a type, such as i128.
static llvm::StringMap<void *> findCompilerHelpers() {
  llvm::RTLIB::RuntimeLibcallsInfo calls{
      llvm::Triple(llvm::sys::getProcessTriple())};
  llvm::StringMap<void *> helpers;
  for (llvm::RTLIB::LibcallImpl call : llvm::RTLIB::libcall_impls())
    if (StringRef name =
            llvm::RTLIB::RuntimeLibcallsInfo::getLibcallImplName(call);
        calls.isAvailable(call) && name.starts_with("__"))
      if (void *address = findSymbol(name))
        helpers[name] = address;
  return helpers;
}

static bool isExternal(Operation *symbol) {
  if (auto global = dyn_cast<LLVM::GlobalOp>(symbol))
    return !global.getValue() && !global.getInitializerBlock();
  auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol);
  return function && function.isExternal();
}

/// The addresses of the functions and globals that `module` may need.
static llvm::Expected<llvm::StringMap<void *>> findImports(ModuleOp module) {
  static const llvm::StringMap<void *> helpers = findCompilerHelpers();
  llvm::StringMap<void *> imports = helpers;
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    StringRef name = symbol.getName();
    bool isGlobal = isa<LLVM::GlobalOp>(symbol);
    if (!isExternal(symbol)) {
      imports.erase(name);
    } else if (!SymbolTable::symbolKnownUseEmpty(symbol, module)) {
      imports[name] = findSymbol(name);
      if (!imports[name])
        return llvm::createStringError(
            (isGlobal ? "the global '" : "the function '") + name +
            (isGlobal ? "' is used" : "' is called") +
            ", but neither the module nor the process has it");
    }
  }
  return imports;
}

llvm::Expected<std::unique_ptr<ExecutionEngine>>
createJit(ModuleOp module, const CpuTarget *baseline) {
  auto imports = findImports(module);
  if (!imports)
    return imports.takeError();
  auto machine = createTargetMachine(baseline);
  if (!machine)
    return machine.takeError();
  auto optimize = makeOptimizingTransformer(/*optLevel=*/2, /*sizeLevel=*/0,
                                            machine->get());
  auto transform = [&](llvm::Module *code) {
    llvm::Error error = optimize(code);
    defineNarrowFloatConversions(*code);
    return error;
  };
  ExecutionEngineOptions options;
  options.transformer = transform;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto jit = ExecutionEngine::create(module, options, std::move(*machine));
  if (!jit)
    return jit;
  (*jit)->registerSymbols([&](llvm::orc::MangleAndInterner intern) {
    llvm::orc::SymbolMap symbols;
    for (const auto &entry : *imports)
      symbols[intern(entry.getKey())] = {
          llvm::orc::ExecutorAddr::fromPtr(entry.getValue()),
          llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  return jit;
}

} // namespace mlir::pool
