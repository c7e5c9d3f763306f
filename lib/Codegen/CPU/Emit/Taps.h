// Visiting the taps of a window: in straight-line code or in loops, and without
// leaving the input.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_TAPS_H
#define POOL_LIB_CODEGEN_CPU_EMIT_TAPS_H

#include "Codegen/CPU/Emit/Accumulator.h"
#include "Codegen/CPU/Emit/Buffer.h"

namespace mlir::pool {

/// A place in a window.
struct Tap {
  /// The offset in the input.
  Int offset = 0;
  /// The index in the plane, counted from the window's start.
  Int index = 0;
};

/// Adds to the accumulator whatever lies at a place.
template <typename Place>
using Visitor = function_ref<void(Accumulator &, Place)>;

/// Visits each number in `range`, of which there are at most `bound`. With
/// `unroll`, a constant range takes no loop.
void visitRange(Accumulator &accumulator, Interval range, Int bound,
                bool unroll, Visitor<Int> visit);

/// Visits the taps that the window of the output at `position` has on `axes`,
/// going on from `origin`. `inside` promises that none is outside the input.
void visitWindow(Accumulator &accumulator, ArrayRef<Axis> axes,
                 ArrayRef<Int> position, bool inside, Tap origin,
                 Visitor<Tap> visit);

/// Whether a tap outside the input may be replaced by the nearest one inside.
bool mayRepeatNearestTap(const Axis &axis, const Reducer &reducer);

/// Whether `visitWindow` is as fast on `axes` without the promise of `inside`.
bool handlesBordersCheaply(ArrayRef<Axis> axes, const Reducer &reducer);

/// A vector that holds `columns` neighbouring outputs of a row, with all their
/// channels, and one tap of their windows.
struct ColumnTap {
  /// The input position at which the first lane's window starts.
  Int start;
  /// The distance from there to the tap.
  Int distance;
  int64_t columns;
  int64_t channels;
  /// Whether the `getColumnReach` inputs of every window exist.
  bool inside;
};

/// Up to this stride, whole vectors and a shuffle are faster than a gather.
inline constexpr int64_t kMaxShuffledStride = 4;

/// Calls `emit` with `axis`, and returns what that does, values of `types`. If
/// the stride is not constant, those up to `most` get code of their own.
Values withCommonStrides(IRBuilder &b, const AxisGeometry &axis, int64_t most,
                         TypeRange types,
                         function_ref<Values(const AxisGeometry &)> emit);

/// How far from the start of each window `loadColumns` reads.
Int getColumnReach(const AxisGeometry &axis);

/// The lanes whose tap lies inside the input.
Interval getLanesInInput(const AxisGeometry &axis, const ColumnTap &tap);

/// Loads `tap` from the row that starts at `row`. Lanes whose tap is outside
/// the input get an arbitrary value.
Value loadColumns(IRBuilder &b, const Buffer &buffer, Int row,
                  const AxisGeometry &axis, const ColumnTap &tap);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_TAPS_H
