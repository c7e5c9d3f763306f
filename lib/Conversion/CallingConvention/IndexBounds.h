// Upstream's check of an indexing map tries only the first and the last
// iteration, where an index that subtracts or wraps need not have its extremes.

#ifndef POOL_LIB_CONVERSION_CALLINGCONVENTION_INDEXBOUNDS_H
#define POOL_LIB_CONVERSION_CALLINGCONVENTION_INDEXBOUNDS_H

#include "Support/Int.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::pool {

/// Emits the test that `op` stays inside its operands. An index such as
/// `i - i floordiv 2` takes a loop to test, and passes unless `mayLoop`.
Bool staysInsideOperands(IRBuilder &b, linalg::LinalgOp op, bool mayLoop);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_CALLINGCONVENTION_INDEXBOUNDS_H
