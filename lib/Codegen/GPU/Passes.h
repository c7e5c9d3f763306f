// The internal passes that emit the gpu dialect.

#ifndef POOL_LIB_CODEGEN_GPU_PASSES_H
#define POOL_LIB_CODEGEN_GPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Codegen/GPU/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_GPU_PASSES_H
