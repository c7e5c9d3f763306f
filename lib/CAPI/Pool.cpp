// Implements pool-c/Pool.h on top of the execution engine.

#include "pool-c/Pool.h"

#include "ExecutionEngine/Errors.h"
#include "ExecutionEngine/Executable.h"
#include "ExecutionEngine/LargeStack.h"
#include "ExecutionEngine/VulkanDevices.h"
#include "Runtime/Threads/FloatMode.h"

using namespace mlir::pool;

static constexpr const char *kUnnamedSource = "<source>";

struct PoolError {
  ErrorFields fields;
};

static const Executable *unwrap(const PoolModule *module) {
  return reinterpret_cast<const Executable *>(module);
}

static const Function *unwrap(const PoolFunction *function) {
  return reinterpret_cast<const Function *>(function);
}

static const PoolFunction *wrap(const Function *function) {
  return reinterpret_cast<const PoolFunction *>(function);
}

/// Returns null for a success.
static PoolError *report(llvm::Error error) {
  return error ? new PoolError{takeFields(std::move(error))} : nullptr;
}

static PoolKind describe(const Parameter &parameter, PoolArray *type) {
  *type = {nullptr, parameter.elementType.c_str(),
           static_cast<int64_t>(parameter.sizes.size()),
           parameter.sizes.data()};
  return parameter.kind;
}

const char *poolErrorGetMessage(const PoolError *error) {
  return error->fields.message.c_str();
}

PoolErrorKind poolErrorGetKind(const PoolError *error) {
  return error->fields.kind;
}

const char *poolErrorGetLabel(const PoolError *error) {
  return error->fields.cause.label.c_str();
}

const char *poolErrorGetDetail(const PoolError *error) {
  return error->fields.cause.detail.c_str();
}

int64_t poolErrorGetLine(const PoolError *error) {
  return error->fields.cause.line;
}

int64_t poolErrorGetPosition(const PoolError *error) {
  return error->fields.position;
}

void poolErrorDestroy(PoolError *error) { delete error; }

/// Runs `work`, which uses the compiler, whatever the state of the caller's
/// thread.
static PoolError *runCompiler(llvm::function_ref<llvm::Error()> work) {
  return report(runOnLargeStack([&] {
    // The compiler folds constants and fills tables with the host's arithmetic,
    // which must round in the default way.
    DefaultFloatMode floatMode;
    return work();
  }));
}

PoolError *poolModuleCompile(const char *source, size_t sourceSize,
                             const char *sourceName, const char *target,
                             const char *isa, PoolModule **module) {
  *module = nullptr;
  auto parsed =
      ExecutionTarget::parse(target ? target : "cpu", isa ? isa : "host");
  if (!parsed)
    return report(parsed.takeError());
  return runCompiler([&] {
    auto executable = Executable::compile(
        {{source, sourceSize}, sourceName ? sourceName : kUnnamedSource},
        *parsed);
    if (executable)
      *module = reinterpret_cast<PoolModule *>(
          new Executable(std::move(*executable)));
    return executable.takeError();
  });
}

PoolModule *poolModuleLoadCached(const char *source, size_t sourceSize,
                                 const char *sourceName, const char *target) {
  PoolModule *module = nullptr;
  poolErrorDestroy(runCompiler([&] {
    auto parsed = ExecutionTarget::parse(target);
    if (parsed)
      if (auto executable = Executable::loadCached(
              {{source, sourceSize}, sourceName}, *parsed))
        module = reinterpret_cast<PoolModule *>(
            new Executable(std::move(*executable)));
    return parsed.takeError();
  }));
  return module;
}

/// Runs `work` in the compiler, and passes the text that it makes to `receive`.
static PoolError *
makeText(PoolTextCallback receive, void *userData,
         llvm::function_ref<llvm::Expected<std::string>()> work) {
  std::string text;
  PoolError *error = runCompiler([&] { return work().moveInto(text); });
  if (!error)
    receive(text.data(), text.size(), userData);
  return error;
}

PoolError *poolLowerOnnxOps(const char *source, size_t sourceSize,
                            PoolTextCallback receive, void *userData) {
  return makeText(receive, userData, [&] {
    return printImportedSource({{source, sourceSize}, kUnnamedSource});
  });
}

PoolError *poolListSchedules(const char *source, size_t sourceSize,
                             const char *entry, const char *target,
                             PoolTextCallback receive, void *userData) {
  auto parsed = ExecutionTarget::parse(target);
  if (!parsed)
    return report(parsed.takeError());
  return makeText(receive, userData, [&] {
    return listSchedules({{source, sourceSize}, kUnnamedSource}, entry,
                         *parsed);
  });
}

PoolError *poolApplySchedules(const char *source, size_t sourceSize,
                              const char *const *schedules, size_t numSchedules,
                              PoolTextCallback receive, void *userData) {
  llvm::SmallVector<llvm::StringRef> texts(schedules, schedules + numSchedules);
  return makeText(receive, userData, [&] {
    return applySchedules(SourceText{{source, sourceSize}, kUnnamedSource},
                          texts);
  });
}

void poolModuleDestroy(PoolModule *module) { delete unwrap(module); }

const PoolFunction *poolModuleGetFunction(const PoolModule *module,
                                          size_t position) {
  llvm::ArrayRef<Function> functions = unwrap(module)->getFunctions();
  return position < functions.size() ? wrap(&functions[position]) : nullptr;
}

const PoolFunction *poolModuleFindFunction(const PoolModule *module,
                                           const char *name) {
  for (const Function &function : unwrap(module)->getFunctions())
    if (function.getSignature().name == name)
      return wrap(&function);
  return nullptr;
}

const char *poolFunctionGetName(const PoolFunction *function) {
  return unwrap(function)->getSignature().name.c_str();
}

size_t poolFunctionGetNumArguments(const PoolFunction *function) {
  return unwrap(function)->getSignature().arguments.size();
}

size_t poolFunctionGetNumResults(const PoolFunction *function) {
  return unwrap(function)->getSignature().results.size();
}

PoolKind poolFunctionGetArgumentType(const PoolFunction *function,
                                     size_t position, PoolArray *type) {
  return describe(unwrap(function)->getSignature().arguments[position], type);
}

PoolKind poolFunctionGetResultType(const PoolFunction *function,
                                   size_t position, PoolArray *type) {
  return describe(unwrap(function)->getSignature().results[position], type);
}

PoolError *poolFunctionGetResultSizes(const PoolFunction *function,
                                      const PoolArray *arguments,
                                      size_t numArguments, int64_t *sizes) {
  DefaultFloatMode floatMode;
  auto found = unwrap(function)->getResultSizes({arguments, numArguments});
  if (found)
    llvm::copy(*found, sizes);
  return report(found.takeError());
}

PoolError *poolFunctionRun(const PoolFunction *function,
                           const PoolArray *arguments, size_t numArguments,
                           const PoolArray *results, size_t numResults) {
  DefaultFloatMode floatMode;
  return report(
      unwrap(function)->run({arguments, numArguments}, {results, numResults}));
}

PoolError *poolFunctionJudge(const PoolFunction *reference, int isGpu,
                             const PoolArray *arguments,
                             const PoolArray *argumentsAfter,
                             size_t numArguments, const PoolArray *results,
                             size_t numResults, PoolVerdict *verdicts) {
  DefaultFloatMode floatMode;
  auto found = unwrap(reference)->judge({isGpu != 0,
                                         {arguments, numArguments},
                                         {argumentsAfter, numArguments},
                                         {results, numResults}});
  if (found)
    llvm::copy(*found, verdicts);
  return report(found.takeError());
}

static llvm::Expected<SharedDevice> getDeviceOfTarget(const char *target) {
  auto [api, choice] = llvm::StringRef(target).split(':');
  if (api != "vulkan")
    return llvm::createStringError("expected a Vulkan device, found '" +
                                   llvm::Twine(target) + "'");
  return getDevice(choice);
}

PoolError *poolDeviceCreateBuffer(const char *target, size_t bytes,
                                  PoolVulkanBuffer **buffer) {
  llvm::Expected<SharedDevice> device = getDeviceOfTarget(target);
  if (!device)
    return report(device.takeError());
  return report(toError(poolVulkanCreateBuffer(device->get(), bytes, buffer)));
}

void poolDeviceDestroyBuffer(PoolVulkanBuffer *buffer) {
  if (!isForkedChild())
    poolVulkanDestroyBuffer(buffer);
}

PoolError *poolDeviceWriteBuffer(PoolVulkanBuffer *buffer, const void *data,
                                 size_t bytes) {
  if (llvm::Error error = refuseForkedChild())
    return report(std::move(error));
  return report(toError(poolVulkanWriteBuffer(buffer, data, bytes)));
}

PoolError *poolDeviceReadBuffer(const PoolVulkanBuffer *buffer, void *data,
                                size_t bytes) {
  if (llvm::Error error = refuseForkedChild())
    return report(std::move(error));
  return report(toError(poolVulkanReadBuffer(buffer, data, bytes)));
}

PoolError *poolDeviceGetCounts(const char *target, PoolVulkanCounts *counts) {
  llvm::Expected<SharedDevice> device = getDeviceOfTarget(target);
  if (device)
    poolVulkanGetCounts(device->get(), counts);
  return report(device.takeError());
}

PoolError *poolDeviceGetNumber(const char *target, int *number) {
  llvm::Expected<SharedDevice> device = getDeviceOfTarget(target);
  if (device)
    *number = getNumber(*device);
  return report(device.takeError());
}

PoolError *poolDeviceFinish() { return report(finishAllDevices()); }

PoolError *poolFunctionGetResultSizesOnDevice(const PoolFunction *function,
                                              const PoolVulkanArray *arguments,
                                              size_t numArguments,
                                              int64_t *sizes) {
  auto found =
      unwrap(function)->getResultSizesOnDevice({arguments, numArguments});
  if (found)
    llvm::copy(*found, sizes);
  return report(found.takeError());
}

PoolError *poolFunctionEnqueue(const PoolFunction *function,
                               const PoolVulkanArray *arguments,
                               size_t numArguments,
                               const PoolVulkanArray *results,
                               size_t numResults) {
  DefaultFloatMode floatMode;
  return report(unwrap(function)->enqueue({arguments, numArguments},
                                          {results, numResults}));
}
