// Decides whether a gradient can be one `pool.spread_windows`, and builds that.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_SPREADWINDOWS_H
#define POOL_LIB_CONVERSION_POOLTOCORE_SPREADWINDOWS_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// The axes of a forward op.
using Axes = SmallVector<AxisGeometry, 3>;

/// Returns `axes` with even bins as windows, if all windows are then constant.
std::optional<Axes> getConstantWindows(ArrayRef<AxisGeometry> axes);

/// Whether so few windows cover each element that gathering from all of them is
/// faster than one pass for each axis.
bool hasLittleOverlap(ArrayRef<AxisGeometry> axes);

/// Whether a CPU gathers faster than it scatters, or spreads along each axis.
bool isQuickToGatherOnCpu(ArrayRef<AxisGeometry> axes, Int channels);

/// Whether each thread of a gather can compute the Lp norms of its own windows.
bool isCheapToPoolAgain(ArrayRef<AxisGeometry> axes, double p);

/// The constant windows of the pooling that has made `indices`, if it is at
/// hand, and its planes are known to be those of the result of `gradient`.
std::optional<Axes> findWindowsOfIndices(Value indices,
                                         const Geometry &gradient);

/// `indices` may be null. The windows of `axes` must be constant.
SpreadWindowsOp createSpreadWindows(IRBuilder &b, Value input, Value indices,
                                    Value output, ArrayRef<int64_t> dims,
                                    ArrayRef<AxisGeometry> axes);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_SPREADWINDOWS_H
