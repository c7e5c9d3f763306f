// The prologues and epilogues that give a `pool.reduce_window` the meaning of a
// front op. Each `make...` function takes a core op that already has its
// combiner and its geometry, and a builder that inserts in front of that op.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_SCALARREGIONS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_SCALARREGIONS_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// The options of an average or a sum.
struct Average {
  /// The front op's element type, with its signedness.
  Type element;
  /// The front op's `acc_type`: the least precision of the sum. It may be null.
  Type accumulator;
  /// Values of type i32. A null one stands for 0.
  Value inputZeroPoint, outputZeroPoint;
  /// Whether the taps in the padding count towards the divisor.
  bool countsPadding = false;
  /// A fixed divisor, which replaces the number of taps.
  std::optional<int64_t> divisor;
};

/// For a window that has no taps, makes `core` give -inf if it is a maximum,
/// and +inf if it is a minimum.
void makeExtremum(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry);

/// Turns the sum `core` into an average of floats or of integers.
void makeAverage(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry,
                 const Average &average);

/// Gives the sum `core` the regions of an average of integers. `makeAverage`
/// calls this, and then sets the pad value.
void makeIntegerAverage(IRBuilder &b, ReduceWindowOp core,
                        const Geometry &geometry, const Average &average);

/// The same for integers of 32 or 64 bits. For 64, it emits a second core op.
void makeExactAverage(IRBuilder &b, ReduceWindowOp core,
                      const Average &average);

/// Makes the sum of integers `core` widen its taps to the type of its output,
/// and apply the zero points in `options`.
void makeIntegerSum(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry,
                    const Average &options);

/// Turns the sum `core` into an Lp norm.
void makeLpNorm(IRBuilder &b, ReduceWindowOp core, double p);

/// Gives the sum `core` the prologue `|x|^p`, in the type `getPowerType`.
void makeSumOfPowers(IRBuilder &b, ReduceWindowOp core, double p);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_SCALARREGIONS_H
