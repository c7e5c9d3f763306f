// A compiled module whose functions run on the caller's arrays.

#ifndef POOL_LIB_EXECUTIONENGINE_EXECUTABLE_H
#define POOL_LIB_EXECUTIONENGINE_EXECUTABLE_H

#include "ExecutionEngine/VulkanModule.h"
#include "Program/EntryPoints/Signature.h"
#include "Reference/Interpreter/Program.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "pool-c/Pool.h"

namespace mlir::pool {

class Function {
public:
  /// Checks the arguments, and gives the sizes of all results, one after
  /// another.
  llvm::Expected<SmallVector<int64_t, 8>>
  getResultSizes(ArrayRef<PoolArray> values) const;
  llvm::Error run(ArrayRef<PoolArray> values,
                  ArrayRef<PoolArray> destinations) const;
  /// See `poolFunctionJudge`.
  llvm::Expected<std::vector<PoolVerdict>>
  judge(interpreter::Device device, ArrayRef<PoolArray> values,
        ArrayRef<PoolArray> valuesAfter, ArrayRef<PoolArray> found) const;

  std::string name;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;

private:
  friend class Executable;
  using Entry = void (*)(void **);

  llvm::Error checkArguments(ArrayRef<PoolArray> values) const;
  llvm::Error checkDestinations(ArrayRef<PoolArray> values,
                                ArrayRef<PoolArray> destinations,
                                ArrayRef<int64_t> sizes) const;
  llvm::Error interpret(ArrayRef<PoolArray> values,
                        ArrayRef<PoolArray> destinations) const;

  /// Null where all results have static shapes.
  Entry sizesEntry = nullptr;
  Entry runEntry = nullptr;
  /// Takes the place of both.
  const VulkanModule *vulkan = nullptr;
  /// So does this, for its function at `position`.
  const interpreter::Program *reference = nullptr;
  size_t position = 0;
};

class Executable {
public:
  /// `source` is MLIR text or bytecode. An error holds MLIR's diagnostics.
  static llvm::Expected<std::unique_ptr<Executable>>
  compile(StringRef source, StringRef sourceName, StringRef target,
          StringRef isa);

  ArrayRef<Function> getFunctions() const { return functions; }

private:
  LogicalResult build(ModuleOp module, StringRef isa);
  LogicalResult buildForVulkan(ModuleOp module, StringRef device);
  LogicalResult buildReference(OwningOpRef<ModuleOp> module);
  LogicalResult lower(ModuleOp module, StringRef isa);
  Function &addFunction(StringRef name, FunctionType type);

  /// Kept only for the reference, which runs the IR itself.
  std::unique_ptr<MLIRContext> context;
  std::unique_ptr<interpreter::Program> reference;
  std::unique_ptr<ExecutionEngine> jit;
  VulkanModule vulkan;
  std::vector<Function> functions;
};

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_EXECUTABLE_H
