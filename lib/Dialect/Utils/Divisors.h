// Finds affine expressions that divide by zero or by a negative number. They
// verify, but upstream's lowerings crash on them.

#ifndef POOL_LIB_DIALECT_UTILS_DIVISORS_H
#define POOL_LIB_DIALECT_UTILS_DIVISORS_H

#include "mlir/IR/Operation.h"

namespace mlir::pool {

/// Whether `op` is an affine or a linalg op with such an expression.
bool hasNonPositiveDivisor(Operation *op);

/// Reports the first such op under `root`.
LogicalResult verifyDivisors(Operation *root);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_DIVISORS_H
