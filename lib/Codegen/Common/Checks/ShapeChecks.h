// Run-time checks on the sizes of tensor and memref ops for which upstream has
// no checks, or too few. They must be in place before bufferization, whose
// rewrites assume that the sizes agree.

#ifndef POOL_LIB_CODEGEN_COMMON_CHECKS_SHAPECHECKS_H
#define POOL_LIB_CODEGEN_COMMON_CHECKS_SHAPECHECKS_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Checks a reshape, an inserted slice, a pad, a concatenation or a copy into
/// another tensor, and does nothing for any other op.
void checkShapes(IRBuilder &b, Operation *op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_CHECKS_SHAPECHECKS_H
