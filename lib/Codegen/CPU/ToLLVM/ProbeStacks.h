// Turns a stack overflow in compiled code into a clean fault.

#ifndef POOL_LIB_CODEGEN_CPU_TOLLVM_PROBESTACKS_H
#define POOL_LIB_CODEGEN_CPU_TOLLVM_PROBESTACKS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::pool {

/// Makes each function touch every page of its frame, so that an overflow hits
/// the stack's guard page and not the memory beyond it.
void probeStacks(ModuleOp module);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_TOLLVM_PROBESTACKS_H
