#include "Target/ObjectFile/Variants.h"

#include "Target/ObjectFile/CpuFeatures.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

namespace mlir::pool {

/// The name of the widest `CpuTarget` that a CPU with `features` can run.
static StringRef getIsa(const llvm::Triple &triple,
                        ArrayRef<StringRef> features) {
  if (triple.isAArch64())
    return "neon";
  if (llvm::is_contained(features, "avx512bw"))
    return "avx512";
  return llvm::is_contained(features, "avx2") ? "avx2" : "sse4.2";
}

/// The variant for the CPU `name`, which is one of LLVM's names or "native".
static FailureOr<Variant> describeCpu(const llvm::TargetMachine &baseline,
                                      StringRef name, Location location) {
  const llvm::Triple &triple = baseline.getTargetTriple();
  auto describe = [&](StringRef cpu) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        baseline.getTarget().createMCSubtargetInfo(triple, cpu, ""));
  };
  bool isNative = name == "native";
  StringRef cpu = isNative ? llvm::sys::getHostCPUName() : name;
  // LLVM would abort on an unknown CPU, or on a 32-bit one.
  if (!describe("")->isCPUStringValid(cpu) ||
      (triple.isX86() && !isNative && !describe(cpu)->checkFeatures("+64bit")))
    return emitError(location)
           << "'" << cpu << "' is not a CPU for " << triple.str();

  // A virtual machine may lack features of the CPU that it is named after.
  llvm::StringMap<bool> onHost;
  if (isNative)
    onHost = llvm::sys::getHostCPUFeatures();
  std::unique_ptr<llvm::MCSubtargetInfo> model = describe(cpu);
  Variant variant{cpu.str(), {}, {}};
  for (StringRef feature : getTestableFeatures(triple))
    if (onHost.contains(feature) ? onHost[feature]
                                 : model->checkFeatures(("+" + feature).str()))
      variant.features.push_back(feature);
  variant.isa = getIsa(triple, variant.features);
  return variant;
}

FailureOr<SmallVector<Variant>>
chooseVariants(const llvm::TargetMachine &baseline, StringRef cpu,
               Location location) {
  SmallVector<StringRef> names = {cpu.empty() ? baseline.getTargetCPU() : cpu};
  if (cpu.empty() && baseline.getTargetTriple().isX86())
    names.insert(names.begin(), {"x86-64-v4", "x86-64-v3"});
  SmallVector<Variant> variants;
  for (StringRef name : names) {
    FailureOr<Variant> variant = describeCpu(baseline, name, location);
    if (failed(variant))
      return failure();
    variants.push_back(*variant);
  }
  return variants;
}

void addVariant(llvm::Module &module, std::unique_ptr<llvm::Module> code,
                const Variant &variant) {
  llvm::SubtargetFeatures features;
  for (StringRef feature : variant.features)
    features.AddFeature(feature);
  for (llvm::Function &function : *code) {
    if (function.isDeclaration())
      continue;
    function.setName(variant.getSymbol(function.getName()));
    function.addFnAttr("tune-cpu", variant.cpu);
    function.addFnAttr("target-features", features.getString());
  }
  // All variants share one copy of the module's data. A variable has the same
  // name in each, so weak linkage merges its copies. A constant's name may
  // differ, so it is left to the optimizer, which merges equal constants whose
  // addresses do not matter.
  for (llvm::GlobalVariable &global : code->globals()) {
    if (global.isDeclaration())
      continue;
    global.setLinkage(global.isConstant() ? llvm::GlobalValue::PrivateLinkage
                                          : llvm::GlobalValue::WeakODRLinkage);
    if (global.isConstant())
      global.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  }
  llvm::Linker::linkModules(module, std::move(code));
}

llvm::Function *defineVariantChoice(llvm::Module &module,
                                    ArrayRef<Variant> variants) {
  llvm::IRBuilder<> b(module.getContext());
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(b.getInt32Ty(), /*isVarArg=*/false),
      llvm::Function::InternalLinkage, "pool.choose_variant", module);
  auto addBlock = [&] {
    return llvm::BasicBlock::Create(b.getContext(), "", function);
  };
  b.SetInsertPoint(addBlock());
  if (variants.front().features.empty()) {
    b.CreateRet(b.getInt32(0));
    return function;
  }

  // In a virtual machine, `cpuid` takes microseconds, so the choice is cached
  // in a global. Threads that race to fill it in all store the same value.
  llvm::Constant *unknown = b.getInt32(UINT32_MAX);
  auto *cache = new llvm::GlobalVariable(
      module, b.getInt32Ty(), /*isConstant=*/false,
      llvm::GlobalValue::InternalLinkage, unknown, "pool.variant");
  llvm::LoadInst *cached = b.CreateLoad(b.getInt32Ty(), cache);
  cached->setAtomic(llvm::AtomicOrdering::Monotonic);
  llvm::BasicBlock *detecting = addBlock(), *done = addBlock();
  b.CreateCondBr(b.CreateICmpEQ(cached, unknown), detecting, done);
  b.SetInsertPoint(done);
  b.CreateRet(cached);

  b.SetInsertPoint(detecting);
  FeatureTests tests(b);
  llvm::Value *choice = b.getInt32(variants.size());
  for (size_t i : llvm::reverse(llvm::seq(variants.size())))
    choice = b.CreateSelect(tests.hasAll(variants[i].features), b.getInt32(i),
                            choice);
  b.CreateStore(choice, cache)->setAtomic(llvm::AtomicOrdering::Monotonic);
  b.CreateRet(choice);
  return function;
}

} // namespace mlir::pool
