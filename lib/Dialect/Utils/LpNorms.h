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

/// Emits the steps of the Lp norm of floats of type `element`. They compute in
/// the type that `getPowerType` gives.
struct LpNorm {
  /// `|x|^p`.
  Value emitTerm(Value x) const;
  /// `y`, for a window whose terms add up to `sum`.
  Value emitRoot(Value sum) const;
  /// `dy / y^(p-1)`, for a window whose terms add up to `sum`.
  Value emitShare(Value dy, Value sum) const;
  /// The gradient at `x`, given the sum of the `shares` of its windows.
  Value emitGradient(Value x, Value shares) const;
  /// `base`, which is not negative, to the power of `exponent`.
  Value emitPower(Value base, double exponent) const;

  IRBuilder &b;
  Type element;
  double p;
};

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_LPNORMS_H
