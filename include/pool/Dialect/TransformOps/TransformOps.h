// Ops for transform dialect scripts.

#ifndef POOL_DIALECT_TRANSFORMOPS_TRANSFORMOPS_H
#define POOL_DIALECT_TRANSFORMOPS_TRANSFORMOPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

#define GET_OP_CLASSES
#include "pool/Dialect/TransformOps/TransformOps.h.inc"

namespace mlir::pool {

void registerTransformDialectExtension(DialectRegistry &registry);

} // namespace mlir::pool

#endif // POOL_DIALECT_TRANSFORMOPS_TRANSFORMOPS_H
