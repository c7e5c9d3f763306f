// The form in which the back ends see every pooling:
//
//   outer axes... x rows x columns x channels
//
// The channels are contiguous and not pooled; there is one where the innermost
// dimension is pooled. Any other axis may be pooled or pass through.

#ifndef POOL_LIB_CODEGEN_COMMON_NEST_H
#define POOL_LIB_CODEGEN_COMMON_NEST_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

struct Axis : AxisGeometry {
  /// The distance in elements between neighbours in each array.
  Int inputStride = 0;
  Int outputStride = 0;
  Int indicesStride = 0;
  /// What a step along the input adds to an element's index in its plane.
  Int planeStride = 0;
  /// The op's dimension, if the epilogue asks for the position on it.
  std::optional<int64_t> dim = std::nullopt;
  bool pooled = false;
  /// Whether each window is all that the op had on this axis.
  bool global = false;
  /// Whether the window is constant and small enough to visit without a loop.
  bool unrolled = false;
};

struct Nest {
  /// The outer axes, the rows and the columns.
  SmallVector<Axis, 4> axes;
  Int channels = 1;
  std::optional<int64_t> channelsDim;
  /// Whether each column directly follows the one before in every array.
  bool denseRows = true;

  /// Drops unit dimensions of `op` and merges those that act as one. Sizes that
  /// are not constant are unknown unless there is a builder.
  static Nest get(ReduceWindowOp op, IRBuilder *builder);

  /// With a column stride of 1, a row of `c` channels pools like a row of one
  /// channel that is `c` times as long and as dilated. Does nothing where the
  /// op needs to know a tap's or an output's column.
  void foldChannelsIntoColumns(ReduceWindowOp op);
  /// Makes the channels the columns, and so the columns the rows.
  void turnChannelsIntoColumns();
  /// Lays rows that pass through end to end, if each is a whole number of
  /// strides and no window leaves it.
  void foldRowsIntoColumns(ReduceWindowOp op);

  /// For estimates: a copy with typical sizes in place of the unknown ones.
  Nest withTypicalSizes() const;

  /// The elements of the input or of the output.
  Int count(Int AxisGeometry::*size) const;

  const Axis &rows() const { return axes[axes.size() - 2]; }
  const Axis &columns() const { return axes.back(); }
  ArrayRef<Axis> outerAxes() const { return ArrayRef(axes).drop_back(2); }
  ArrayRef<Axis> allButColumns() const { return ArrayRef(axes).drop_back(); }
};

/// The most taps that one stretch of straight-line code visits.
inline constexpr int64_t kMaxUnrolledTaps = 32;

/// Sets `Axis::unrolled` for loops over the windows of `axes`, one in another.
void chooseUnrolledAxes(MutableArrayRef<Axis> axes);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_NEST_H
