// Machine code in this process, from a module in the LLVM dialect.

#ifndef POOL_LIB_EXECUTIONENGINE_JIT_H
#define POOL_LIB_EXECUTIONENGINE_JIT_H

#include "Codegen/CPU/CpuTarget.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::pool {

/// Compiles for this very CPU if `baseline` is null, and otherwise for one with
/// no more than that instruction set.
llvm::Expected<std::unique_ptr<ExecutionEngine>>
createJit(ModuleOp module, const CpuTarget *baseline);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_JIT_H
