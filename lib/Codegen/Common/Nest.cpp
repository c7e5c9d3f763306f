#include "Codegen/Common/Nest.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool {

/// Whether both are the same constant. Two IR values never count as equal, so
/// that the pass that chooses a schedule, which emits no IR, sees the same nest
/// as the pass that emits it.
static bool areEqual(Int lhs, Int rhs) {
  return lhs.getConstant() && lhs.getConstant() == rhs.getConstant();
}

static bool isRowMajor(Value array) {
  auto type = dyn_cast<MemRefType>(array.getType());
  return !type || type.getLayout().isIdentity();
}

namespace {
/// How one of the op's arrays lies in memory. `stride` and `size` pick the
/// members of an axis that belong to this array.
struct Layout {
  Value array;
  Int Axis::*stride;
  Int AxisGeometry::*size;

  bool isInnermost(const Axis &axis) const {
    return isRowMajor(array) || (axis.*stride).is(1);
  }
  /// Whether one step along `outer` skips exactly all of `inner`, so that the
  /// two can be walked as one axis.
  bool areAdjacent(const Axis &outer, const Axis &inner) const {
    return isRowMajor(array) ||
           areEqual(outer.*stride, inner.*stride * inner.*size);
  }
  void readStrides(Evaluator &evaluator, IRBuilder *builder,
                   MutableArrayRef<Axis> axes) const;
};
} // namespace

void Layout::readStrides(Evaluator &evaluator, IRBuilder *builder,
                         MutableArrayRef<Axis> axes) const {
  if (isRowMajor(array)) {
    Int step = 1;
    for (Axis &axis : llvm::reverse(axes)) {
      axis.*stride = step;
      step = step * axis.*size;
    }
    return;
  }
  auto strides = cast<MemRefType>(array.getType()).getStridesAndOffset().first;
  for (auto [dim, axis] : llvm::enumerate(axes)) {
    if (ShapedType::isStatic(strides[dim]))
      axis.*stride = strides[dim];
    else if (!builder)
      axis.*stride = Int::unknown();
    else
      axis.*stride = evaluator.getInt(
          memref::ExtractStridedMetadataOp::create(*builder, array)
              .getStrides()[dim]);
  }
}

/// One axis for each dimension of `op`, still without its strides in memory.
static SmallVector<Axis, 4> readAxes(ReduceWindowOp op, Evaluator &evaluator) {
  Geometry geometry = op.getGeometry(evaluator);
  SmallVector<Axis, 4> axes;
  for (Int size : geometry.outputShape)
    axes.push_back({{size, size}});
  Int planeStride = 1;
  for (auto [dim, window] :
       llvm::reverse(llvm::zip_equal(geometry.dims, geometry.axes))) {
    Axis &axis = axes[dim];
    axis = {window};
    axis.planeStride = planeStride;
    planeStride = planeStride * axis.getPlace().wholeInput;
    // A pooled dimension whose window is just the element at its position can
    // be treated as one that is not pooled.
    bool isUnit = !axis.bins && !axis.tile && axis.window.is(1) &&
                  axis.padLow.is(0) && areEqual(axis.input, axis.output) &&
                  (axis.input.is(1) || (axis.stride.is(1) && !op.getIndices()));
    axis.pooled = !isUnit;
  }
  for (PositionOp position : op.getEpilogue().getOps<PositionOp>())
    axes[position.getDim()].dim = position.getDim();
  return axes;
}

/// Whether the axis has a single window, which is the whole input.
static bool isGlobal(const Axis &axis) {
  if (!axis.pooled || axis.tile || !axis.output.is(1))
    return false;
  return axis.bins || (areEqual(axis.window, axis.input) &&
                       axis.dilation.is(1) && axis.padLow.is(0));
}

/// The axis that runs over both `outer` and `inner`.
static Axis merge(const Axis &outer, Axis inner) {
  inner.input = outer.input * inner.input;
  inner.output = outer.output * inner.output;
  if (inner.pooled)
    inner.window = inner.input;
  return inner;
}

/// Turns bins of one size into a plain window, which more strategies can take.
static void simplifyBins(Axis &axis) {
  if (std::optional<AxisGeometry> even = axis.getEvenBinsAsWindow())
    static_cast<AxisGeometry &>(axis) = *even;
}

void chooseUnrolledAxes(MutableArrayRef<Axis> axes) {
  int64_t budget = kMaxUnrolledTaps;
  for (Axis &axis : llvm::reverse(axes)) {
    int64_t taps = axis.window.constantOr(kMaxExtent);
    axis.unrolled = !axis.bins && taps <= budget;
    budget = axis.unrolled ? budget / std::max<int64_t>(taps, 1) : 1;
  }
}

Nest Nest::get(ReduceWindowOp op, IRBuilder *builder) {
  Evaluator evaluator(op, builder);
  SmallVector<Axis, 4> dims = readAxes(op, evaluator);
  SmallVector<Layout, 3> layouts = {
      {op.getInput(), &Axis::inputStride, &Axis::input},
      {op.getOutput(), &Axis::outputStride, &Axis::output}};
  if (op.getIndices())
    layouts.push_back({op.getIndices(), &Axis::indicesStride, &Axis::output});
  for (const Layout &layout : layouts)
    layout.readStrides(evaluator, builder, dims);
  auto isInnermost = [&](const Axis &axis) {
    return llvm::all_of(layouts,
                        [&](const Layout &l) { return l.isInnermost(axis); });
  };
  auto areAdjacent = [&](const Axis &outer, const Axis &inner) {
    return llvm::all_of(
        layouts, [&](const Layout &l) { return l.areAdjacent(outer, inner); });
  };

  Nest nest;
  SmallVectorImpl<Axis> &axes = nest.axes;
  for (const Axis &axis : dims) {
    if (!axis.pooled && axis.input.is(1))
      continue;
    // Two axes merge if neither is pooled or both are pooled whole, they are
    // adjacent in memory, and the epilogue asks for no position on them.
    bool actAsOne = !axes.empty() && !axes.back().dim && !axis.dim &&
                    ((!axes.back().pooled && !axis.pooled &&
                      areAdjacent(axes.back(), axis)) ||
                     (isGlobal(axes.back()) && isGlobal(axis) &&
                      layouts.front().areAdjacent(axes.back(), axis)));
    axes.push_back(actAsOne ? merge(axes.pop_back_val(), axis) : axis);
  }

  if (!axes.empty() && !axes.back().pooled && isInnermost(axes.back())) {
    Axis channels = axes.pop_back_val();
    nest.channels = channels.input;
    nest.channelsDim = channels.dim;
    nest.denseRows = axes.empty() || areAdjacent(axes.back(), channels);
  } else {
    nest.denseRows = axes.empty() || isInnermost(axes.back());
  }
  while (axes.size() < 2)
    axes.insert(axes.begin(), Axis{{1, 1}});
  for (Axis &axis : axes) {
    axis.global = isGlobal(axis);
    simplifyBins(axis);
  }
  chooseUnrolledAxes(axes);
  return nest;
}

/// What the estimates assume for an input size, a number of channels and a
/// window that only the run time knows.
static constexpr int64_t kTypicalSize = 64;
static constexpr int64_t kTypicalChannels = 256;
static constexpr int64_t kTypicalWindow = 3;

Nest Nest::withTypicalSizes() const {
  Nest nest = *this;
  // Sizes are also capped, so that the product of a few cannot overflow.
  auto assume = [](Int &size, Int typical) {
    size = clamp(size.getConstant() ? size : typical, 1, 1 << 24);
  };
  assume(nest.channels, kTypicalChannels);
  for (Axis &axis : nest.axes) {
    assume(axis.input, kTypicalSize * min(axis.stride.constantOr(1), 4));
    assume(axis.dilation, 1);
    if (axis.bins)
      assume(axis.output, kTypicalWindow);
    // A window of unknown size that gives a single output is most likely a
    // global pooling, and so as long as the input.
    bool isLong = axis.bins || axis.output.is(1);
    assume(axis.window, isLong        ? axis.input / axis.output
                        : axis.global ? kTypicalSize
                                      : kTypicalWindow);
    assume(axis.stride, axis.global ? axis.window : 1);
    assume(axis.output,
           axis.global ? kTypicalChannels : axis.input / axis.stride);
    if (axis.global)
      axis.input = axis.output * axis.window;
    axis.padLow = axis.padLow.constantOr(1);
    axis.padHigh = axis.padHigh.constantOr(1);
  }
  return nest;
}

Int Nest::count(Int AxisGeometry::*size) const {
  Int elements = channels;
  for (const Axis &axis : axes)
    elements = elements * axis.*size;
  return elements;
}

void Nest::foldChannelsIntoColumns(ReduceWindowOp op) {
  Axis &axis = axes.back();
  // The limits keep the multiplied sizes below `kMaxExtent`.
  Bool isSmall =
      (channels > 1) & (channels <= 1024) &
      (axis.getExtent() + axis.padLow + axis.padHigh <= kMaxExtent >> 10);
  if (!isSmall.isTrue() || !denseRows || axis.bins || !axis.stride.is(1) ||
      axis.dim || channelsDim || op.getTieRule())
    return;
  for (Int *size :
       {&axis.input, &axis.output, &axis.dilation, &axis.padLow, &axis.padHigh})
    *size = *size * channels;
  axis.inputStride = axis.outputStride = channels = 1;
}

void Nest::turnChannelsIntoColumns() {
  Axis axis{{channels, channels}};
  axis.inputStride = axis.outputStride = axis.indicesStride = channels = 1;
  axis.dim = std::exchange(channelsDim, std::nullopt);
  axis.unrolled = denseRows = true;
  axes.push_back(axis);
}

void Nest::foldRowsIntoColumns(ReduceWindowOp op) {
  Axis axis = columns();
  if (axis.global)
    axis.stride = axis.input;
  else if (axis.bins || axis.hasBorder() ||
           !areEqual(axis.input, axis.output * axis.stride))
    return;
  if (rows().pooled || rows().dim || axis.dim || op.getTieRule() ||
      !isRowMajor(op.getInput()) || !isRowMajor(op.getOutput()))
    return;
  axis.input = axis.input * rows().input;
  axis.output = axis.output * rows().output;
  axis.padHigh = 0;
  axis.overhang = false;
  axes.pop_back_n(2);
  axes.push_back(axis);
  if (axes.size() < 2)
    axes.insert(axes.begin(), Axis{{1, 1}});
}

} // namespace mlir::pool
