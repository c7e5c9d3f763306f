#include "Target/ObjectFile/JitObject.h"

#include "Codegen/CPU/CpuTarget.h"
#include "Dialect/IR/MlirVersions.h"
#include "Program/EntryPoints/EntryPoints.h"
#include "Target/ObjectFile/MachineCode.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

namespace mlir::pool {

const llvm::StringMap<bool> &getHostFeatures() {
  static const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  return features;
}

const std::string &describeHost() {
  static const std::string description = [] {
    std::vector<StringRef> present;
    for (const auto &feature : getHostFeatures())
      if (feature.getValue())
        present.push_back(feature.getKey());
    llvm::sort(present);
    const CpuTarget &host = CpuTarget::getHost();
    return llvm::formatv("{0} {1} {2} {3} {4}", llvm::sys::getProcessTriple(),
                         llvm::sys::getHostCPUName(), host.l1Bytes,
                         host.l2Bytes, llvm::join(present, ","))
        .str();
  }();
  return description;
}

static FailureOr<std::unique_ptr<llvm::TargetMachine>>
createHostMachine(StringRef isa, Location location) {
  FailureOr<CpuTarget> cpuTarget = CpuTarget::get(isa, location);
  if (failed(cpuTarget))
    return failure();
  bool usesWholeCpu = isa == "host";
  if (!usesWholeCpu && !cpuTarget->runsOnHost())
    return emitError(location) << "this CPU cannot run " << isa << " code";

  static const bool lacksBackEnd = llvm::InitializeNativeTarget() ||
                                   llvm::InitializeNativeTargetAsmPrinter();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (lacksBackEnd || !target)
    return emitError(location, "this LLVM cannot generate code for this CPU");

  StringRef cpu = cpuTarget->baselineCpu;
  llvm::SubtargetFeatures features;
  if (usesWholeCpu) {
    cpu = llvm::sys::getHostCPUName();
    for (const auto &feature : getHostFeatures())
      features.AddFeature(feature.getKey(), feature.getValue());
  }
  llvm::TargetOptions options;
  // The JIT's linker cannot allocate real thread-local storage.
  options.EmulatedTLS = true;
  // `JIT` picks a code model that reaches symbols at any distance.
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, cpu, features.getString(), options, /*RM=*/std::nullopt,
      /*CM=*/std::nullopt, llvm::CodeGenOptLevel::Default, /*JIT=*/true));
}

/// The features that code for `machine` may use. LLVM's list also holds tuning
/// flags, which no CPU reports, so this keeps only what this CPU does report.
static std::vector<std::string>
listRequiredFeatures(const llvm::TargetMachine &machine) {
  std::vector<std::string> names;
  for (StringRef feature : listEnabledFeatures(machine))
    if (getHostFeatures().lookup(feature))
      names.emplace_back(feature);
  return names;
}

static std::vector<ObjectCode::Import> listImports(const llvm::Module &module) {
  std::vector<ObjectCode::Import> imports;
  for (const llvm::GlobalObject &symbol : module.global_objects()) {
    const auto *function = dyn_cast<llvm::Function>(&symbol);
    bool isIntrinsic = function && function->isIntrinsic();
    if (symbol.isDeclaration() && !symbol.use_empty() && !isIntrinsic)
      imports.push_back({symbol.getName().str(), /*isVariable=*/!function});
  }
  return imports;
}

/// Renames `entry`, and gives its name to a `PackedEntryPoint` that calls it.
static void packEntryPoint(llvm::Function &entry) {
  llvm::IRBuilder<> b(entry.getContext());
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(b.getInt32Ty(), b.getPtrTy(), /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, "", entry.getParent());
  packed->takeName(&entry);
  entry.setName(packed->getName() + ".unpacked");

  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", packed));
  SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &parameter : entry.args())
    arguments.push_back(
        b.CreateLoad(parameter.getType(),
                     b.CreateConstGEP1_64(b.getInt64Ty(), packed->getArg(0),
                                          parameter.getArgNo())));
  b.CreateRet(b.CreateCall(&entry, arguments));
}

FailureOr<Artifact> compileForJit(ModuleOp module, StringRef isa) {
  Location nowhere = UnknownLoc::get(module.getContext());
  auto created = createHostMachine(isa, nowhere);
  if (failed(created))
    return failure();
  llvm::TargetMachine &machine = **created;
  auto signatures = importForCpu(module);
  if (failed(signatures))
    return failure();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code =
      lowerToLlvmIr(module, {isa}, machine, context);
  if (!code)
    return failure();
  for (auto [position, signature] : llvm::enumerate(*signatures)) {
    packEntryPoint(*code->getFunction(getRunEntryName(position)));
    if (signature.hasDynamicResults())
      packEntryPoint(*code->getFunction(getSizesEntryName(position)));
  }

  ObjectCode object;
  object.convention = ObjectCode::Convention::Jit;
  object.triple = machine.getTargetTriple().str();
  object.cpus = {machine.getTargetCPU().str()};
  object.features = listRequiredFeatures(machine);
  object.imports = listImports(*code);
  FailureOr<std::string> bytes = emitObjectCode(*code, machine, nowhere);
  if (failed(bytes))
    return failure();
  object.bytes = std::move(*bytes);
  return Artifact{std::move(*signatures), std::move(object)};
}

} // namespace mlir::pool
