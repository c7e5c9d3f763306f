// The internal passes on the way from vector code to the LLVM dialect.

#ifndef POOL_LIB_CODEGEN_CPU_PASSES_H
#define POOL_LIB_CODEGEN_CPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Codegen/CPU/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_PASSES_H
