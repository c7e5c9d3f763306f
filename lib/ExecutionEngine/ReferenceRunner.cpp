#include "ExecutionEngine/ReferenceRunner.h"

#include "ExecutionEngine/ArrayChecks.h"
#include "Reference/Interpreter/Bounds/Verdict.h"
#include "Reference/Interpreter/Program.h"

namespace mlir::pool {

using interpreter::Outcome;
using interpreter::View;

static ResultSizes listResultSizes(const Outcome &outcome) {
  ResultSizes sizes;
  for (const View &result : outcome.results)
    sizes.append(result.sizes);
  return sizes;
}

/// Compares the caller's `found` with the array `expected` of `outcome`.
static PoolVerdict judgeArray(const PoolArray &found, const View &expected,
                              const Outcome &outcome, double inputMagnitude) {
  return interpreter::judge(
      interpreter::viewArray(found, expected.getElementType()), expected,
      inputMagnitude, /*trustsBounds=*/!outcome.hasLostBounds);
}

/// The size of a typical element in the largest of the array arguments.
static double getInputMagnitude(const Outcome &outcome) {
  double magnitude = 0;
  for (const View &argument : outcome.arguments)
    if (argument.buffer)
      magnitude = std::max(magnitude, getTypicalMagnitude(argument));
  return magnitude;
}

namespace {
class ReferenceRunner : public Runner {
public:
  ReferenceRunner(std::vector<FunctionSignature> signatures,
                  std::shared_ptr<MLIRContext> context,
                  std::unique_ptr<interpreter::Program> program)
      : Runner(std::move(signatures)), context(std::move(context)),
        program(std::move(program)) {}

  llvm::Expected<ResultSizes>
  getResultSizes(size_t position,
                 ArrayRef<PoolArray> arguments) const override {
    const FunctionSignature &function = getSignatures()[position];
    if (!function.hasDynamicResults())
      return function.getResultSizes();
    auto outcome = program->run(position, arguments, {/*onlySizes=*/true});
    if (!outcome)
      return outcome.takeError();
    return listResultSizes(*outcome);
  }

  llvm::Error run(size_t position, ArrayRef<PoolArray> arguments,
                  ArrayRef<PoolArray> results) const override {
    auto outcome = interpret(position, arguments, results, /*options=*/{});
    if (!outcome)
      return outcome.takeError();
    for (auto [result, array] : llvm::zip_equal(outcome->results, results))
      interpreter::viewArray(array, result.getElementType()).copyFrom(result);
    return llvm::Error::success();
  }

  llvm::Expected<std::vector<PoolVerdict>>
  judge(size_t position, const JudgedCall &call) const override {
    using interpreter::Device;
    auto outcome =
        interpret(position, call.arguments, call.results,
                  {/*onlySizes=*/false,
                   /*boundsFor=*/call.ranOnGpu ? Device::Gpu : Device::Cpu});
    if (!outcome)
      return outcome.takeError();

    double magnitude = getInputMagnitude(*outcome);
    std::vector<PoolVerdict> verdicts;
    for (auto [found, expected] :
         llvm::zip_equal(call.results, outcome->results))
      verdicts.push_back(judgeArray(found, expected, *outcome, magnitude));
    const FunctionSignature &function = getSignatures()[position];
    for (auto [i, found, expected] :
         llvm::enumerate(call.argumentsAfter, outcome->arguments)) {
      if (function.arguments[i].kind != PoolKindMemRef)
        continue;
      if (llvm::Error error = checkArgument(function, i, expected.sizes, found))
        return error;
      verdicts.push_back(judgeArray(found, expected, *outcome, magnitude));
    }
    return verdicts;
  }

private:
  /// Runs a function, and checks that `results` could take what it returned.
  llvm::Expected<Outcome>
  interpret(size_t position, ArrayRef<PoolArray> arguments,
            ArrayRef<PoolArray> results,
            const interpreter::Program::Options &options) const {
    llvm::Expected<Outcome> outcome =
        program->run(position, arguments, options);
    if (!outcome)
      return outcome;
    if (llvm::Error error = checkResults(getSignatures()[position], arguments,
                                         results, listResultSizes(*outcome)))
      return error;
    return outcome;
  }

  /// Comes before `program`, whose IR must be destroyed first.
  std::shared_ptr<MLIRContext> context;
  std::unique_ptr<interpreter::Program> program;
};
} // namespace

std::unique_ptr<Runner> loadReference(OwningOpRef<ModuleOp> module,
                                      std::shared_ptr<MLIRContext> context) {
  auto program = interpreter::Program::load(std::move(module));
  if (failed(program))
    return nullptr;
  std::vector<FunctionSignature> signatures;
  for (func::FuncOp function : (*program)->getFunctions())
    signatures.push_back(
        FunctionSignature::get(function.getName(), function.getFunctionType()));
  // Calls may create types and attributes on several threads at once. This
  // enables the context's locks for that, and starts no thread.
  context->enableMultithreading();
  return std::make_unique<ReferenceRunner>(
      std::move(signatures), std::move(context), std::move(*program));
}

} // namespace mlir::pool
