#include "pool-c/Pool.h"

#include "ExecutionEngine/Executable.h"
#include "ExecutionEngine/LargeStack.h"
#include "Runtime/Threads/FloatMode.h"

using namespace mlir::pool;

struct PoolError {
  std::string message;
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

static PoolError *report(llvm::Error error) {
  return error ? new PoolError{toString(std::move(error))} : nullptr;
}

static PoolKind describe(const Parameter &parameter, PoolArray *type) {
  *type = {nullptr, parameter.elementType.c_str(),
           static_cast<int64_t>(parameter.sizes.size()),
           parameter.sizes.data()};
  return parameter.kind;
}

const char *poolErrorGetMessage(const PoolError *error) {
  return error->message.c_str();
}

void poolErrorDestroy(PoolError *error) { delete error; }

PoolError *poolModuleCompile(const char *source, size_t sourceSize,
                             const char *sourceName, const char *target,
                             const char *isa, PoolModule **module) {
  *module = nullptr;
  return report(runOnLargeStack([&]() -> llvm::Error {
    // Constants are folded, and tables computed, with the host's arithmetic.
    DefaultFloatMode floatMode;
    auto executable = Executable::compile(
        {source, sourceSize}, sourceName ? sourceName : "<source>",
        target ? target : "cpu", isa ? isa : "host");
    if (executable)
      *module = reinterpret_cast<PoolModule *>(executable->release());
    return executable.takeError();
  }));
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
    if (function.name == name)
      return wrap(&function);
  return nullptr;
}

const char *poolFunctionGetName(const PoolFunction *function) {
  return unwrap(function)->name.c_str();
}

size_t poolFunctionGetNumArguments(const PoolFunction *function) {
  return unwrap(function)->arguments.size();
}

size_t poolFunctionGetNumResults(const PoolFunction *function) {
  return unwrap(function)->results.size();
}

PoolKind poolFunctionGetArgumentType(const PoolFunction *function,
                                     size_t position, PoolArray *type) {
  return describe(unwrap(function)->arguments[position], type);
}

PoolKind poolFunctionGetResultType(const PoolFunction *function,
                                   size_t position, PoolArray *type) {
  return describe(unwrap(function)->results[position], type);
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
  auto found = unwrap(reference)->judge(
      isGpu ? interpreter::Device::Gpu : interpreter::Device::Cpu,
      {arguments, numArguments}, {argumentsAfter, numArguments},
      {results, numResults});
  if (found)
    llvm::copy(*found, verdicts);
  return report(found.takeError());
}
