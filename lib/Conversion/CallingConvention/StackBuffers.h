// An overflow of the caller's stack could not be reported.

#ifndef POOL_LIB_CONVERSION_CALLINGCONVENTION_STACKBUFFERS_H
#define POOL_LIB_CONVERSION_CALLINGCONVENTION_STACKBUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pool {

/// Moves each `memref.alloca` of an entry point to the heap, but for the first
/// few small ones that run once.
void limitStackBuffers(func::FuncOp entry);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_CALLINGCONVENTION_STACKBUFFERS_H
