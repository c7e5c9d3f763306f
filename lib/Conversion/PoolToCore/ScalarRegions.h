// The prologues and epilogues that make a `pool.reduce_window` mean a front op.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_SCALARREGIONS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_SCALARREGIONS_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// What an average adds to a sum.
struct Average {
  /// The front op's element type, with its signedness.
  Type element;
  /// The least precision of the sum, or null.
  Type accumulator;
  /// Of type i32, or null for 0.
  Value inputZeroPoint, outputZeroPoint;
  bool countsPadding = false;
  std::optional<int64_t> divisor;
};

/// Each of these completes `core`, in front of which `b` stands.
void makeMaximum(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry);
void makeAverage(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry,
                 const Average &average);
void makeLpNorm(IRBuilder &b, ReduceWindowOp core, double p);

/// The type in which powers `p` of `element` are summed.
Type getPowerType(Type element, double p);
/// Gives `core` the prologue of an Lp norm.
void sumPowers(IRBuilder &b, ReduceWindowOp core, double p);
/// `base`, which is not negative, to the power of `exponent`.
Value raise(IRBuilder &b, Value base, double exponent);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_SCALARREGIONS_H
