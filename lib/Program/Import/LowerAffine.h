// Lowers the `affine` dialect before the run-time checks are in place, when a
// fold could still remove an op that has to be checked.

#ifndef POOL_LIB_PROGRAM_IMPORT_LOWERAFFINE_H
#define POOL_LIB_PROGRAM_IMPORT_LOWERAFFINE_H

#include "mlir/IR/Operation.h"

namespace mlir::pool {

/// Unlike upstream's pass, this folds no op of another dialect, and refuses a
/// divisor that is not positive. The dialects that it makes must be loaded:
/// `arith`, `memref`, `scf` and `vector`.
LogicalResult lowerAffineOps(Operation *root);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_IMPORT_LOWERAFFINE_H
