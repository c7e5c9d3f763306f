// The loop nest of a `pool.reduce_window`. Whatever its rank and layout, both
// back ends see the op in this one form:
//
//   outer axes... x rows x columns x channels
//
// The channels are the innermost dimension, if that is contiguous and not
// pooled. Otherwise there is just one channel. Each of the other axes may be
// pooled or not. So NHWC is N x H x W x C, and NCHW is NC x H x W x 1.

#ifndef POOL_LIB_CODEGEN_COMMON_NEST_H
#define POOL_LIB_CODEGEN_COMMON_NEST_H

#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// A distance in elements in each input of an op, the side inputs included.
/// Each input has its own strides, so one tap lies at another offset in each.
class InputOffsets {
public:
  /// A distance of 0 in every input.
  InputOffsets() = default;
  explicit InputOffsets(ArrayRef<Int> offsets) : offsets(offsets) {}

  Int operator[](size_t input) const {
    return input < offsets.size() ? offsets[input] : 0;
  }

  friend InputOffsets operator+(const InputOffsets &lhs,
                                const InputOffsets &rhs);
  friend InputOffsets operator*(Int factor, InputOffsets offsets);

private:
  SmallVector<Int, 1> offsets;
};

struct Axis : AxisGeometry {
  /// The distance in elements between neighbours in each array. It is 0 in a
  /// side input that is broadcast along this axis.
  InputOffsets inputStrides = {};
  Int outputStride = 0;
  Int indicesStride = 0;
  /// What one step along the input adds to the index that the op returns for a
  /// winning tap.
  Int planeStride = 0;
  /// The dimension of the op that this axis stands for, but only if the
  /// epilogue asks for the position on it.
  std::optional<int64_t> dim = std::nullopt;
  /// Whether, in every array, a step along the axis outside this one skips
  /// exactly all of this one.
  bool followsOuter = true;
  bool pooled = false;
  /// Whether the op pools this whole axis into one output. It stays set when
  /// `foldRowsIntoColumns` lays several such rows end to end.
  bool global = false;
  /// Whether the window is constant and small enough to visit without a loop.
  bool unrolled = false;

  /// A bound on the inputs that the windows of `outputs` neighbours read.
  Int countInputsOf(Int outputs) const {
    return min(getSpan(outputs), outputs * window);
  }
};

struct Nest {
  /// The outer axes, the rows and the columns.
  SmallVector<Axis, 4> axes;
  Int channels = 1;
  /// The distance between neighbouring channels in each input: 1, or 0 in a
  /// side input that is broadcast along them.
  InputOffsets channelStrides;
  /// The dimension of the op that the channels stand for, but only if the
  /// epilogue asks for the position on it.
  std::optional<int64_t> channelsDim;
  /// Whether each column directly follows the one before in every array. A side
  /// input may also be broadcast along both the columns and the channels.
  bool denseRows = true;

  /// Drops unit dimensions of `op` and merges those that act as one. Sizes that
  /// are not constant are unknown unless there is a builder.
  static Nest get(ReduceWindowOp op, IRBuilder *builder);

  /// Lets vectors span several columns when there are few channels. With a
  /// stride of 1 along the columns, a row with `c` channels pools just like a
  /// row with one channel whose length, dilation and pads are `c` times as
  /// large. Does nothing if the op needs to know the column of a tap or of an
  /// output.
  void foldChannelsIntoColumns(ReduceWindowOp op);
  /// Treats the channels as columns that are not pooled. The columns then
  /// become the rows.
  void turnChannelsIntoColumns();
  /// Makes the columns the rows, each of a single column that is not pooled.
  void turnColumnsIntoRows();
  /// Lets vectors span several rows when rows are short, by laying the rows end
  /// to end as one. Does nothing unless the rows are not pooled, each is a
  /// whole number of strides long, they follow one another in memory, and no
  /// window reaches into the padding.
  void foldRowsIntoColumns(ReduceWindowOp op);

  /// For estimates: a copy with typical sizes in place of the unknown ones.
  Nest withTypicalSizes(bool hasFewChannels = false) const;

  /// The number of elements in the input or the output: `size` is
  /// `&Axis::input` or `&Axis::output`.
  Int count(Int AxisGeometry::*size) const;

  const Axis &rows() const { return axes[axes.size() - 2]; }
  const Axis &columns() const { return axes.back(); }
  ArrayRef<Axis> outerAxes() const { return ArrayRef(axes).drop_back(2); }
  ArrayRef<Axis> allButColumns() const { return ArrayRef(axes).drop_back(); }
};

/// The width of the narrowest window on `axis`. A bin may be wider by one.
Int getLeastWidth(const AxisGeometry &axis);

/// The most taps that one stretch of straight-line code visits.
inline constexpr int64_t kMaxUnrolledTaps = 32;

/// Sets `Axis::unrolled` on as many of the innermost `axes` as have at most
/// `kMaxUnrolledTaps` taps together.
void chooseUnrolledAxes(MutableArrayRef<Axis> axes);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_NEST_H
