#include "ExecutionEngine/Executable.h"

#include "ExecutionEngine/ArrayChecks.h"
#include "ExecutionEngine/CpuRunner.h"
#include "ExecutionEngine/DiskCache.h"
#include "ExecutionEngine/Errors.h"
#include "ExecutionEngine/ReferenceRunner.h"
#include "ExecutionEngine/SpecializingRunner.h"
#include "ExecutionEngine/Tuning.h"
#include "ExecutionEngine/VulkanRunner.h"
#include "Target/Artifact/Source.h"
#include "Target/Bundle/Bundle.h"
#include "Target/ObjectFile/JitObject.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

llvm::Expected<ExecutionTarget> ExecutionTarget::parse(StringRef target,
                                                       StringRef isa) {
  if (target == "cpu" || target == "reference")
    return ExecutionTarget{target == "cpu" ? Kind::Cpu : Kind::Reference,
                           isa.str(), /*device=*/""};
  if (auto [api, device] = target.split(':'); api == "vulkan")
    return ExecutionTarget{Kind::Vulkan, isa.str(), device.str()};
  return createError(
      PoolErrorKindCompile,
      "expected the target to be cpu, vulkan or reference, found '" + target +
          "'");
}

namespace {
/// A source in a context of its own, whose diagnostics are collected.
class Compilation {
public:
  // The context is single-threaded, so that compiling leaves no threads behind.
  explicit Compilation(SourceText text)
      : context(createCompilerContext(MLIRContext::Threading::DISABLED)),
        source(text.contents, text.name, *context, stream) {}

  /// The error whose message is all diagnostics so far.
  llvm::Error getError() const {
    return createError({PoolErrorKindCompile,
                        StringRef(diagnostics).rtrim().str(),
                        source.getFirstError().value_or(ErrorCause())});
  }

  std::shared_ptr<MLIRContext> context;
  std::string diagnostics;
  llvm::raw_string_ostream stream{diagnostics};
  Source source;
};
} // namespace

/// Users meet such an error when they compile, so it reads like a diagnostic.
static llvm::Error toLoadError(llvm::Error error) {
  std::string detail = toString(std::move(error));
  return createError(
      {PoolErrorKindLoad, "error: " + detail, {/*label=*/"", detail}});
}

/// `edit`, if given, may change the module before it is compiled.
static llvm::Expected<Artifact>
compileEdited(SourceText source, const ExecutionTarget &target,
              function_ref<void(ModuleOp)> edit) {
  if (target.kind == ExecutionTarget::Kind::Reference)
    return createError(
        PoolErrorKindCompile,
        "the reference interprets its IR, so it has no artifact");
  Compilation compilation(source);
  OwningOpRef<ModuleOp> module = compilation.source.import();
  if (!module)
    return compilation.getError();
  if (edit)
    edit(*module);

  FailureOr<Artifact> artifact;
  if (target.kind == ExecutionTarget::Kind::Cpu) {
    artifact = compileForJit(*module, target.isa);
  } else {
    llvm::Expected<GpuTarget> device = describeVulkanDevice(target.device);
    if (!device)
      return toLoadError(device.takeError());
    artifact = compileToBundle(*module, {KernelLanguage::Spirv, *device});
  }
  if (failed(artifact))
    return compilation.getError();
  return std::move(*artifact);
}

llvm::Expected<Artifact> compileArtifact(SourceText source,
                                         const ExecutionTarget &target) {
  return compileEdited(source, target, /*edit=*/nullptr);
}

/// All that the compiler knows of the machine that `target` names.
static std::optional<std::string>
describeMachine(const ExecutionTarget &target) {
  if (target.kind == ExecutionTarget::Kind::Cpu)
    return "cpu " + target.isa + " " + describeHost();
  // Compiling reports a device that cannot be opened.
  auto device = llvm::expectedToOptional(describeVulkanDevice(target.device));
  if (!device)
    return std::nullopt;
  return "vulkan " + device->describe();
}

static std::optional<CacheEntry> locateInCache(SourceText source,
                                               const ExecutionTarget &target) {
  std::optional<std::string> machine = describeMachine(target);
  if (!machine)
    return std::nullopt;
  // The messages of run-time checks hold the source's name.
  return CacheEntry::locate({*machine, source.name, source.contents});
}

/// Loads `artifact`, which was compiled from `source` for Vulkan.
static llvm::Expected<std::unique_ptr<Runner>>
loadForAnySizes(const Artifact &artifact, SourceText source,
                const ExecutionTarget &target) {
  auto general = loadOnVulkan(artifact.functions,
                              std::get<Bundle>(artifact.code), target.device);
  if (!general)
    return toLoadError(general.takeError());
  auto recompile = [contents = source.contents.str(), name = source.name.str(),
                    target](function_ref<void(ModuleOp)> edit)
      -> llvm::Expected<std::unique_ptr<Runner>> {
    llvm::Expected<Artifact> artifact =
        compileEdited({contents, name}, target, edit);
    if (!artifact)
      return artifact.takeError();
    return loadOnVulkan(artifact->functions, std::get<Bundle>(artifact->code),
                        target.device);
  };
  return specializeForLargeArrays(std::move(*general), std::move(recompile));
}

llvm::Expected<std::string> printImportedSource(SourceText source) {
  Compilation compilation(source);
  OwningOpRef<ModuleOp> module = compilation.source.import();
  if (!module)
    return compilation.getError();
  std::string text;
  llvm::raw_string_ostream out(text);
  for (Operation &op : module->getOps())
    out << OpWithFlags(&op, OpPrintingFlags().useLocalScope()) << '\n';
  return text;
}

llvm::Expected<std::string> listSchedules(SourceText source, StringRef entry,
                                          const ExecutionTarget &target) {
  std::optional<GpuTarget> gpu;
  if (target.kind == ExecutionTarget::Kind::Vulkan)
    if (llvm::Error error = describeVulkanDevice(target.device).moveInto(gpu))
      return toLoadError(std::move(error));
  Compilation compilation(source);
  if (OwningOpRef<ModuleOp> module = compilation.source.import())
    if (FailureOr<llvm::json::Array> ops = listSchedules(*module, entry, gpu);
        succeeded(ops))
      return llvm::formatv("{0}", llvm::json::Value(std::move(*ops))).str();
  return compilation.getError();
}

llvm::Expected<std::string> applySchedules(SourceText source,
                                           ArrayRef<StringRef> schedules) {
  Compilation compilation(source);
  OwningOpRef<ModuleOp> module = compilation.source.import();
  if (!module || failed(applySchedules(*module, schedules)))
    return compilation.getError();
  std::string text;
  llvm::raw_string_ostream out(text);
  module->print(out);
  return text;
}

Executable::Executable(std::unique_ptr<Runner> loaded)
    : runner(std::move(loaded)) {
  for (size_t position : llvm::seq(runner->getSignatures().size()))
    functions.emplace_back(*runner, position);
}

llvm::Expected<Executable> Executable::load(const Artifact &artifact,
                                            StringRef vulkanDevice) {
  const auto *object = std::get_if<ObjectCode>(&artifact.code);
  auto loadCode = [&]() -> llvm::Expected<std::unique_ptr<Runner>> {
    if (object)
      return loadOnCpu(artifact.functions, *object);
    return loadOnVulkan(artifact.functions, std::get<Bundle>(artifact.code),
                        vulkanDevice);
  };
  llvm::Expected<std::unique_ptr<Runner>> runner = loadCode();
  if (!runner)
    return toLoadError(runner.takeError());
  return Executable(std::move(*runner));
}

llvm::Expected<Executable>
Executable::loadCompiled(const Artifact &artifact, SourceText source,
                         const ExecutionTarget &target) {
  if (target.kind == ExecutionTarget::Kind::Cpu)
    return load(artifact);
  auto runner = loadForAnySizes(artifact, source, target);
  if (!runner)
    return runner.takeError();
  return Executable(std::move(*runner));
}

std::optional<Executable>
Executable::loadCached(SourceText source, const ExecutionTarget &target) {
  if (target.kind == ExecutionTarget::Kind::Reference)
    return std::nullopt;
  std::optional<CacheEntry> entry = locateInCache(source, target);
  std::optional<Artifact> artifact = entry ? entry->read() : std::nullopt;
  if (!artifact)
    return std::nullopt;
  return llvm::expectedToOptional(loadCompiled(*artifact, source, target));
}

llvm::Expected<Executable> Executable::compile(SourceText source,
                                               const ExecutionTarget &target) {
  if (std::optional<Executable> cached = loadCached(source, target))
    return std::move(*cached);
  if (target.kind != ExecutionTarget::Kind::Reference) {
    llvm::Expected<Artifact> artifact = compileArtifact(source, target);
    if (!artifact)
      return artifact.takeError();
    if (std::optional<CacheEntry> entry = locateInCache(source, target))
      entry->write(*artifact);
    return loadCompiled(*artifact, source, target);
  }
  Compilation compilation(source);
  if (OwningOpRef<ModuleOp> module = compilation.source.import())
    if (auto runner = loadReference(std::move(module), compilation.context))
      return Executable(std::move(runner));
  return compilation.getError();
}

llvm::Expected<ResultSizes>
Function::getResultSizes(ArrayRef<PoolArray> arguments) const {
  if (llvm::Error error = checkArguments(getSignature(), arguments))
    return error;
  return runner.getResultSizes(position, arguments);
}

llvm::Error Function::run(ArrayRef<PoolArray> arguments,
                          ArrayRef<PoolArray> results) const {
  if (llvm::Error error = checkArguments(getSignature(), arguments))
    return error;
  return runner.run(position, arguments, results);
}

llvm::Expected<std::vector<PoolVerdict>>
Function::judge(const JudgedCall &call) const {
  if (llvm::Error error = checkArguments(getSignature(), call.arguments))
    return error;
  return runner.judge(position, call);
}

} // namespace mlir::pool
