// The formulas for sizes and windows. The verifiers, shape inference and every
// lowering use these, and only the reference has its own. docs/glossary.md
// explains words such as tap and bin.

#ifndef POOL_DIALECT_IR_GEOMETRY_H
#define POOL_DIALECT_IR_GEOMETRY_H

#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// The limit on a size, a stride, a pad and a dilated window. It is low enough
/// that no formula here overflows 64 bits.
inline constexpr int64_t kMaxExtent = int64_t(1) << 48;
/// The limit on a product of sizes, such as the number of taps in a window.
inline constexpr int64_t kMaxProduct = int64_t(1) << 62;

/// For an op that is one tile of a larger op: where the tile's input and output
/// start on this axis, and the sizes of the whole op's input and output.
struct TilePlace {
  Int inputOrigin, wholeInput, outputOrigin, wholeOutput;
};

/// How the outputs along one axis map to its inputs. Tap `t` of the output at
/// position `o` is the input at `getStart(o) + t * dilation`. With the default
/// values, each output reads just the input at its own position.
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
  /// Whether the axis is cut into `output` bins, in the place of a sliding
  /// window. `window` is then an upper bound on the size of a bin.
  bool bins = false;
  std::optional<TilePlace> tile = std::nullopt;

  static AxisGeometry getBins(Int input, Int output,
                              std::optional<TilePlace> tile = std::nullopt);

  /// If this axis has bins that are known to be of one size, returns the same
  /// axis with a plain window. The axis of a tile never counts as even.
  std::optional<AxisGeometry> getEvenBinsAsWindow() const;

  /// Where this axis lies in the whole op. An op that is no tile is its own
  /// whole.
  TilePlace getPlace() const {
    return tile.value_or(TilePlace{0, input, 0, output});
  }

  /// The distance from a window's first tap to its last, inclusive.
  Int getExtent() const { return dilation * (window - 1) + 1; }
  /// How far the window can move within the padded input.
  Int getSlack() const { return input + padLow + padHigh - getExtent(); }
  /// The number of inputs that the windows of `outputs` neighbouring outputs
  /// cover together.
  Int getSpan(Int outputs) const {
    return (outputs - 1) * stride + getExtent();
  }
  /// The place in the input of the first tap of the window at `position`. It is
  /// negative if that tap lies in the low pad.
  Int getStart(Int position) const;
  /// The numbers of those taps of the window at `position` that lie in the
  /// input, and not in the padding.
  Interval getTapsInInput(Int position) const;
  /// The number of a window's taps that lie in the input or its padding.
  Int countTapsInPaddedInput(Int position) const;
  /// The outputs whose code needs no care at the borders: it can read `reach`
  /// inputs from the start of the window without leaving the input.
  Interval getInterior(Int reach) const;

  /// The outputs whose windows reach over the input at `place`. The result is
  /// not clipped to the outputs that exist. The axis must not be that of a
  /// tile.
  Interval getWindowsAround(Int place) const;

  /// Whether a window may have a tap outside the input.
  bool hasBorder() const;
  /// Whether a window may have no tap inside the input.
  bool mayHaveEmptyWindows() const;
};

/// How many taps of one window lie in the input, and how many in the input or
/// its padding.
struct TapCounts {
  Int inInput = 1;
  Int inPaddedInput = 1;

  /// Multiplies both counts by those along `axis`, for the window at
  /// `position`. With `inside`, the caller knows that the window stays in the
  /// input there.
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

// Internal: the rest of this header is for the dialect's own verifiers and
// lowerings, and may change.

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

/// Checks that `indices`, which may be null, are wide enough for what they
/// count over: the input of `axes`, or for a type of under 32 bits, one window.
LogicalResult checkIndexType(Evaluator &evaluator, Value indices,
                             ArrayRef<AxisGeometry> axes);

/// Whether the core op `op` has indices that count over a window.
bool hasWindowPositions(Operation *op);

/// The number of windows that fit on `axis`, rounded up if it has `overhang`.
/// It is below 1 if the window is larger than the padded input.
Int countWindows(const AxisGeometry &axis);

/// The low and the high pad that give `ceil(input / stride)` windows. If their
/// sum is odd, the high pad is the larger, or with `lower` the low one.
std::pair<Int, Int> getSamePads(const AxisGeometry &axis, bool lower);

} // namespace mlir::pool

#endif // POOL_DIALECT_IR_GEOMETRY_H
