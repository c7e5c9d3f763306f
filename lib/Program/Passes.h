// The internal passes that make a whole program ready to compile and to call.

#ifndef POOL_LIB_PROGRAM_PASSES_H
#define POOL_LIB_PROGRAM_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Program/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_PASSES_H
