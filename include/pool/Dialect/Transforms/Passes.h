// Passes that keep the IR in the pool dialect.

#ifndef POOL_DIALECT_TRANSFORMS_PASSES_H
#define POOL_DIALECT_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pool/Dialect/Transforms/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_DIALECT_TRANSFORMS_PASSES_H
