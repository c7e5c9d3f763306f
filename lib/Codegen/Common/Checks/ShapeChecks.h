// Checks on the sizes of the ops for which upstream has none, or too few. They
// cannot wait for bufferization, whose rewrites take those sizes on trust.

#ifndef POOL_LIB_CODEGEN_COMMON_CHECKS_SHAPECHECKS_H
#define POOL_LIB_CODEGEN_COMMON_CHECKS_SHAPECHECKS_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Checks a reshape, a pad, a concatenation or a copy into another tensor, and
/// does nothing for any other op.
void checkShapes(IRBuilder &b, Operation *op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_CHECKS_SHAPECHECKS_H
