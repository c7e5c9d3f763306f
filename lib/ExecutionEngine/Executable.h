// A module whose functions run on the caller's arrays, and the two steps that
// make one:
//
//   source --compileArtifact--> Artifact --Executable::load--> Executable
//
// Between them, the artifact may be stored and read back in another process
// (DiskCache.h). Errors.h gives the fields of all errors here.

#ifndef POOL_LIB_EXECUTIONENGINE_EXECUTABLE_H
#define POOL_LIB_EXECUTIONENGINE_EXECUTABLE_H

#include "ExecutionEngine/Runner.h"
#include "Target/Artifact/Artifact.h"

#include <memory>

namespace mlir::pool {

/// MLIR text or bytecode.
struct SourceText {
  StringRef contents;
  /// What diagnostics call it.
  StringRef name;
};

/// Where a module is to run.
struct ExecutionTarget {
  enum class Kind { Cpu, Vulkan, Reference };

  /// Reads the arguments `target` and `isa` of `poolModuleCompile`.
  static llvm::Expected<ExecutionTarget> parse(StringRef target,
                                               StringRef isa = "host");

  Kind kind = Kind::Cpu;
  /// For the CPU: "host", or the instruction set to keep to.
  std::string isa = "host";
  /// For Vulkan: a device's number or part of its name, or empty for the
  /// default.
  std::string device;
};

/// Compiles for the CPU or for Vulkan. The reference has no artifact.
llvm::Expected<Artifact> compileArtifact(SourceText source,
                                         const ExecutionTarget &target);

/// Returns the ops of `source` as text, after `--onnx-to-pool` has lowered the
/// internal ones.
llvm::Expected<std::string> printImportedSource(SourceText source);

/// The functions of Tuning.h on a source. The first returns JSON, and the
/// second the text of the module.
llvm::Expected<std::string> listSchedules(SourceText source, StringRef entry,
                                          const ExecutionTarget &target);
llvm::Expected<std::string> applySchedules(SourceText source,
                                           ArrayRef<StringRef> schedules);

/// A public function of an `Executable`. Its methods check the caller's arrays.
class Function {
public:
  Function(const Runner &runner, size_t position)
      : runner(runner), position(position) {}

  const FunctionSignature &getSignature() const {
    return runner.getSignatures()[position];
  }

  llvm::Expected<ResultSizes>
  getResultSizes(ArrayRef<PoolArray> arguments) const;
  llvm::Error run(ArrayRef<PoolArray> arguments,
                  ArrayRef<PoolArray> results) const;
  /// Like the two above, for arrays that may be on a Vulkan device.
  llvm::Expected<ResultSizes>
  getResultSizesOnDevice(ArrayRef<PoolVulkanArray> arguments) const {
    return runner.getResultSizesOnDevice(position, arguments);
  }
  llvm::Error enqueue(ArrayRef<PoolVulkanArray> arguments,
                      ArrayRef<PoolVulkanArray> results) const {
    return runner.enqueue(position, arguments, results);
  }
  /// See `poolFunctionJudge`.
  llvm::Expected<std::vector<PoolVerdict>> judge(const JudgedCall &call) const;

private:
  const Runner &runner;
  size_t position;
};

/// Any number of threads may call the functions of an executable at once.
class Executable {
public:
  /// Loads object code into this process, or a bundle onto `vulkanDevice`. The
  /// executable keeps no reference to `artifact`.
  static llvm::Expected<Executable> load(const Artifact &artifact,
                                         StringRef vulkanDevice = "");

  /// Loads what the cache on disk has for `source`, if anything.
  static std::optional<Executable> loadCached(SourceText source,
                                              const ExecutionTarget &target);

  /// The same, but otherwise compiles `source` and adds it to the cache. For
  /// the reference, prepares to interpret it.
  static llvm::Expected<Executable> compile(SourceText source,
                                            const ExecutionTarget &target);

  /// The public functions, in the order of the source.
  ArrayRef<Function> getFunctions() const { return functions; }

private:
  explicit Executable(std::unique_ptr<Runner> runner);
  /// Like `load`, but a device can compile `source` again for large arrays.
  static llvm::Expected<Executable> loadCompiled(const Artifact &artifact,
                                                 SourceText source,
                                                 const ExecutionTarget &target);

  std::unique_ptr<Runner> runner;
  std::vector<Function> functions;
};

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_EXECUTABLE_H
