// The arithmetic of an Lp norm `y`, and of its gradient:
//
//   dx = sign(x) |x|^(p-1) * (the sum of dy / y^(p-1) over the windows around
//   x)
//
// Where x or y is 0, the norm has no derivative, and the gradient is 0.

#ifndef POOL_LIB_DIALECT_UTILS_LPNORMS_H
#define POOL_LIB_DIALECT_UTILS_LPNORMS_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// The type in which the `p`-th powers of floats of type `element` are summed.
Type getPowerType(Type element, double p);

/// Emits `base`, which is not negative, to the power of `exponent`.
Value emitPower(IRBuilder &b, Value base, double exponent);

/// Emits `|x|^p`.
Value emitLpTerm(IRBuilder &b, Value x, double p);

/// Emits `dy / y^(p-1)` for a window whose terms add up to `sum`.
Value emitLpShare(IRBuilder &b, Value dy, Value sum, double p);

/// Emits the gradient at `x`, given the sum of the `shares` of its windows.
Value emitLpGradient(IRBuilder &b, Value x, Value shares, double p);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_LPNORMS_H
