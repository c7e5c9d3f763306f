#include "ExecutionEngine/Jit.h"

#include "ExecutionEngine/ReferenceCalls.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/ExecutionEngine/Orc/Mangling.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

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
  if (name == kInterpretSymbol)
    return reinterpret_cast<void *>(poolInterpret);
  return dlsym(RTLD_DEFAULT, name.str().c_str());
}

/// The addresses of the functions that `module` may call.
static llvm::Expected<llvm::StringMap<void *>> findCallees(ModuleOp module) {
  llvm::StringMap<void *> callees;
  // LLVM calls these where the CPU cannot convert f16.
  for (StringRef name : {"__extendhfsf2", "__truncsfhf2", "__truncdfhf2"})
    if (void *address = findSymbol(name))
      callees[name] = address;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (!function.isExternal() ||
        SymbolTable::symbolKnownUseEmpty(function, module))
      continue;
    callees[function.getName()] = findSymbol(function.getName());
    if (!callees[function.getName()])
      return llvm::createStringError(
          "the function '" + function.getName() +
          "' is called, but neither the module nor the process has it");
  }
  return callees;
}

llvm::Expected<std::unique_ptr<ExecutionEngine>>
createJit(ModuleOp module, const CpuTarget *baseline) {
  auto callees = findCallees(module);
  if (!callees)
    return callees.takeError();
  auto machine = createTargetMachine(baseline);
  if (!machine)
    return machine.takeError();
  auto optimize = makeOptimizingTransformer(/*optLevel=*/2, /*sizeLevel=*/0,
                                            machine->get());
  ExecutionEngineOptions options;
  options.transformer = optimize;
  options.enableGDBNotificationListener = false;
  options.enablePerfNotificationListener = false;
  auto jit = ExecutionEngine::create(module, options, std::move(*machine));
  if (!jit)
    return jit;
  (*jit)->registerSymbols([&](llvm::orc::MangleAndInterner intern) {
    llvm::orc::SymbolMap symbols;
    for (const auto &callee : *callees)
      symbols[intern(callee.getKey())] = {
          llvm::orc::ExecutorAddr::fromPtr(callee.getValue()),
          llvm::JITSymbolFlags::Exported};
    return symbols;
  });
  return jit;
}

} // namespace mlir::pool
