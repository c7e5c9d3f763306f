// What a `pool.spread` adds up for each of its outputs.

#ifndef POOL_LIB_CODEGEN_COMMON_SHARES_H
#define POOL_LIB_CODEGEN_COMMON_SHARES_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

class Shares {
public:
  Shares(IRBuilder &b, SpreadOp op);

  /// Whether all windows have one weight.
  bool areEqual() const;
  /// The reciprocal of a window's divisor.
  Value getWeight(Int window) const;
  /// The windows that span the output at `place`.
  Interval getWindows(Int place) const;

  /// Sums `load(window)` times `weigh(window)` over those of `windows` that
  /// have a tap at `place`, and rounds to the output's type. `lanes` is 0 for
  /// scalars.
  Value sum(Interval windows, Int place, int64_t lanes,
            function_ref<Value(Int)> load,
            function_ref<Value(Int)> weigh) const;
  /// The same for one output.
  Value sum(Int place, function_ref<Value(Int)> load) const;

  const AxisGeometry axis;
  const Type sumType;

private:
  IRBuilder &b;
  mutable SpreadOp op;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SHARES_H
