// The size and window formulas behind the verifiers, shape inference and every
// lowering. Only the reference interpreter has its own.

#ifndef POOL_DIALECT_IR_GEOMETRY_H
#define POOL_DIALECT_IR_GEOMETRY_H

#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// The limit on a size, a stride, a pad and a dilated window. It leaves the
/// formulas room not to overflow.
inline constexpr int64_t kMaxExtent = int64_t(1) << 48;
/// The limit on a product of such numbers.
inline constexpr int64_t kMaxProduct = int64_t(1) << 62;

/// Where an axis of a tile lies in the whole op.
struct TilePlace {
  Int inputOrigin, wholeInput, outputOrigin, wholeOutput;
};

/// How the outputs of one axis map to its inputs. The defaults pass it through.
/// Tap `t` of output `o` is the input at `getStart(o) + t * dilation`.
struct AxisGeometry {
  Int input;
  Int output;
  Int window = 1;
  Int stride = 1;
  Int dilation = 1;
  Int padLow = 0;
  Int padHigh = 0;
  /// Whether the last window may reach past the high pad.
  bool overhang = false;
  /// Whether the axis is cut into bins. `window` is then the largest bin's
  /// bound.
  bool bins = false;
  std::optional<TilePlace> tile = std::nullopt;

  static AxisGeometry getBins(Int input, Int output,
                              std::optional<TilePlace> tile = std::nullopt);

  /// If this axis has bins that are known to be of one size, the same axis with
  /// a plain window. Nothing for a tile.
  std::optional<AxisGeometry> getEvenBinsAsWindow() const;

  TilePlace getPlace() const {
    return tile.value_or(TilePlace{0, input, 0, output});
  }

  /// The distance from a window's first tap to its last, inclusive.
  Int getExtent() const { return dilation * (window - 1) + 1; }
  /// The inputs that the windows of `outputs` neighbours cover.
  Int getSpan(Int outputs) const {
    return (outputs - 1) * stride + getExtent();
  }
  Int getStart(Int position) const;
  /// The taps of a window that lie in the input.
  Interval getTapsInInput(Int position) const;
  /// The number of a window's taps that lie in the input or its padding.
  Int countTapsInPaddedInput(Int position) const;
  /// The outputs for which `reach` inputs from the window's start all exist.
  Interval getInterior(Int reach) const;

  /// The outputs whose windows span the input at `place`, as if there were
  /// outputs without end on both sides. For a whole axis, not for a tile.
  Interval getWindowsAround(Int place) const;

  /// Whether a window may have a tap outside the input.
  bool hasBorder() const;
  /// Whether a window may have no tap inside the input.
  bool mayHaveEmptyWindows() const;
};

/// The taps of a window that lie in the input, and in the padded input.
struct TapCounts {
  Int inInput = 1;
  Int inPaddedInput = 1;

  /// Takes in one more axis. `inside` promises that the window stays in the
  /// input.
  void include(const AxisGeometry &axis, Int position, bool inside);
};

/// The pooled axes of an op.
struct Geometry {
  /// The dimension of each axis. Empty if the input is unranked.
  SmallVector<int64_t, 3> dims;
  SmallVector<AxisGeometry, 3> axes;
  /// The output's whole shape. Empty if the input is unranked.
  Extents outputShape;

  /// A bound on the number of taps in a window.
  Int getWindowVolume() const;
  bool mayHaveEmptyWindows() const;
};

/// Requires `value` to be at most `kMaxExtent`.
LogicalResult checkLargestExtent(Evaluator &evaluator, Int value,
                                 StringRef what, int64_t axis);

/// Requires `value` to be from `least` to `kMaxExtent`.
LogicalResult checkExtent(Evaluator &evaluator, Int value, int64_t least,
                          StringRef label, StringRef what, size_t axis);

/// Checks the window, stride, dilation and pads of the axis numbered `index`.
LogicalResult checkWindow(Evaluator &evaluator, const AxisGeometry &axis,
                          size_t index, int64_t leastWindow = 1);

/// Checks the input and output size of an axis that is cut into bins.
LogicalResult checkBins(Evaluator &evaluator, Int input, Int output,
                        size_t index);

/// Checks that the product of `factors`, all at least 1, is within the limit.
LogicalResult checkProduct(Evaluator &evaluator, ArrayRef<Int> factors,
                           StringRef what);

/// Checks that the windows or bins of a core op's axis are sound and fit.
LogicalResult checkFit(Evaluator &evaluator, const AxisGeometry &axis,
                       int64_t index);

/// The number of windows, which may be below 1. It rounds up with `overhang`.
Int countWindows(const AxisGeometry &axis);

/// The low and the high pad that give `ceil(input / stride)` windows.
std::pair<Int, Int> getSamePads(const AxisGeometry &axis, bool lower);

} // namespace mlir::pool

#endif // POOL_DIALECT_IR_GEOMETRY_H
