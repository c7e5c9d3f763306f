// Passes that convert to or from the pool dialect.

#ifndef POOL_CONVERSION_PASSES_H
#define POOL_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pool {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pool/Conversion/Passes.h.inc"

} // namespace mlir::pool

#endif // POOL_CONVERSION_PASSES_H
