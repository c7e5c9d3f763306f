// The arithmetic of `pool.spread`, which is the gradient of an average along
// one axis. Each input element belongs to a window of that average, and gives
// an equal share of its value to each tap of the window. Each output element is
// a tap, and adds up the shares of the windows that it is in.

#ifndef POOL_LIB_CODEGEN_COMMON_SHARES_H
#define POOL_LIB_CODEGEN_COMMON_SHARES_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// The reciprocal of the number of taps that an average counts along `axis`,
/// for the window at `window`, which may be a vector. `isInside` promises that
/// the window stays in the input.
Value getAxisWeight(IRBuilder &b, const AxisGeometry &axis, Int window,
                    bool isInside, bool countsPadding, Type element);

class Shares {
public:
  Shares(IRBuilder &b, SpreadOp op);

  /// Whether all windows have the same divisor.
  bool areEqual() const;
  /// The reciprocal of a window's divisor.
  Value getWeight(Int window) const;
  /// The windows that reach over the output element at `place`.
  Interval getWindows(Int place) const;

  /// Sums `load(window)` times `weigh(window)` over those of `windows` that
  /// have a tap at `place`, and rounds to the output's type. `lanes` is 0 for
  /// scalars.
  Value sum(Interval windows, Int place, int64_t lanes,
            function_ref<Value(Int)> load,
            function_ref<Value(Int)> weigh) const;
  /// Computes the one output element at `place`, where `load(window)` reads an
  /// input element.
  Value sum(Int place, function_ref<Value(Int)> load) const;

  const AxisGeometry axis;
  const Type sumType;

private:
  IRBuilder &b;
  mutable SpreadOp op;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SHARES_H
