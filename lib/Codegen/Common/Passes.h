// The internal passes that the CPU and the GPU pipelines share.

#ifndef POOL_LIB_CODEGEN_COMMON_PASSES_H
#define POOL_LIB_CODEGEN_COMMON_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Codegen/Common/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_PASSES_H
