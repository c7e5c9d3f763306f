// The internal passes on the way from the gpu dialect to SPIR-V.

#ifndef POOL_LIB_CODEGEN_GPU_SPIRV_PASSES_H
#define POOL_LIB_CODEGEN_GPU_SPIRV_PASSES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Codegen/GPU/SPIRV/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_GPU_SPIRV_PASSES_H
