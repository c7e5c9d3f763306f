// Index arithmetic in a linalg op, as a linear function of its loops.

#ifndef POOL_LIB_ANALYSIS_LINEARFORM_H
#define POOL_LIB_ANALYSIS_LINEARFORM_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::pool {

/// The factor of each loop, and last the constant term.
using LinearForm = SmallVector<int64_t, 8>;

/// Returns nothing if `expr` divides.
std::optional<LinearForm> getLinearForm(AffineExpr expr, unsigned numLoops);

/// The same for an `index` or an i64 that the body of `op` computes.
std::optional<LinearForm> getLinearForm(Value value, linalg::LinalgOp op);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_LINEARFORM_H
