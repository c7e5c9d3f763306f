#include "Codegen/Common/Nest.h"

#include "Codegen/Common/RowMajor.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::pool {

/// Whether both are the same constant. Two IR values never count as equal, so
/// that the pass that chooses a schedule, which emits no IR, sees the same nest
/// as the pass that emits it.
static bool areEqual(Int lhs, Int rhs) {
  return lhs.getConstant() && lhs.getConstant() == rhs.getConstant();
}

InputOffsets operator+(const InputOffsets &lhs, const InputOffsets &rhs) {
  InputOffsets sum;
  for (size_t i : llvm::seq(std::max(lhs.offsets.size(), rhs.offsets.size())))
    sum.offsets.push_back(lhs[i] + rhs[i]);
  return sum;
}

InputOffsets operator*(Int factor, InputOffsets offsets) {
  for (Int &offset : offsets.offsets)
    offset = factor * offset;
  return offsets;
}

namespace {
/// How one of the op's arrays lies in memory, by the op's dimensions.
struct Layout {
  /// `broadcast` says on which dimensions the array has one element for all of
  /// the `sizes` positions.
  Layout(Value array, Extents sizes, llvm::SmallBitVector broadcast,
         Evaluator &evaluator, IRBuilder *builder);

  /// Whether a vector along `dim` is one load, or else one element.
  bool isInnermost(size_t dim) const {
    return rowMajor || broadcast[dim] || strides[dim].is(1);
  }
  /// Whether one step along `outer` skips exactly all of `inner`, so that the
  /// two can be walked as one axis. Only unit dimensions lie between them.
  bool areAdjacent(size_t outer, size_t inner) const {
    if (broadcast[outer] || broadcast[inner])
      return broadcast[outer] && broadcast[inner];
    return rowMajor || areEqual(strides[outer], strides[inner] * sizes[inner]);
  }

  Extents sizes;
  llvm::SmallBitVector broadcast;
  bool rowMajor;
  Extents strides;
};
} // namespace

Layout::Layout(Value array, Extents sizes, llvm::SmallBitVector broadcast,
               Evaluator &evaluator, IRBuilder *builder)
    : sizes(std::move(sizes)), broadcast(std::move(broadcast)),
      rowMajor(isRowMajor(array)), strides(this->sizes.size(), 0) {
  Int step = 1;
  for (size_t dim : llvm::reverse(llvm::seq(strides.size()))) {
    if (this->broadcast[dim])
      continue;
    if (rowMajor) {
      strides[dim] = std::exchange(step, step * this->sizes[dim]);
      continue;
    }
    int64_t stride =
        cast<MemRefType>(array.getType()).getStridesAndOffset().first[dim];
    if (ShapedType::isStatic(stride))
      strides[dim] = stride;
    else if (!builder)
      strides[dim] = Int::unknown();
    else
      strides[dim] = evaluator.getInt(
          memref::ExtractStridedMetadataOp::create(*builder, array)
              .getStrides()[dim]);
  }
}

/// The layouts of the inputs of `op`, and then of its outputs. Also gives
/// `dims`, which has one axis for each dimension, their strides.
static SmallVector<Layout, 2> readLayouts(ReduceWindowOp op,
                                          MutableArrayRef<Axis> dims,
                                          Evaluator &evaluator,
                                          IRBuilder *builder) {
  SmallVector<Layout, 2> layouts;
  for (auto [number, input] : llvm::enumerate(op.getInputs())) {
    llvm::SmallBitVector broadcast(dims.size());
    for (int64_t dim : llvm::seq<int64_t>(dims.size()))
      broadcast[dim] = op.isBroadcast(number, dim);
    layouts.emplace_back(
        input, llvm::map_to_vector<6>(dims, std::mem_fn(&Axis::input)),
        broadcast, evaluator, builder);
  }
  for (auto [dim, axis] : llvm::enumerate(dims)) {
    Extents strides;
    for (const Layout &input : layouts)
      strides.push_back(input.strides[dim]);
    axis.inputStrides = InputOffsets(strides);
  }
  for (auto [out, stride] :
       llvm::zip(op.getOuts(),
                 std::array{&Axis::outputStride, &Axis::indicesStride})) {
    layouts.emplace_back(
        out, llvm::map_to_vector<6>(dims, std::mem_fn(&Axis::output)),
        llvm::SmallBitVector(dims.size()), evaluator, builder);
    for (auto [axis, step] : llvm::zip_equal(dims, layouts.back().strides))
      axis.*stride = step;
  }
  return layouts;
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
    planeStride =
        planeStride * (hasWindowPositions(op) ? axis.getExtent()
                                              : axis.getPlace().wholeInput);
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
  inner.followsOuter &= outer.followsOuter;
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
  SmallVector<Layout, 2> layouts = readLayouts(op, dims, evaluator, builder);
  ArrayRef<Layout> inputLayouts =
      ArrayRef(layouts).take_front(op.getInputs().size());

  Nest nest;
  SmallVectorImpl<Axis> &axes = nest.axes;
  // The last dimension of the op that has gone into `axes`.
  size_t last = 0;
  for (size_t dim : llvm::seq(dims.size())) {
    Axis axis = dims[dim];
    if (!axis.pooled && axis.input.is(1))
      continue;
    auto followsLastIn = [&](ArrayRef<Layout> arrays) {
      return axes.empty() || llvm::all_of(arrays, [&](const Layout &layout) {
               return layout.areAdjacent(last, dim);
             });
    };
    axis.followsOuter = followsLastIn(layouts);
    // Two axes merge if neither is pooled or both are pooled whole, they are
    // adjacent in memory, and the epilogue asks for no position on them.
    bool actAsOne =
        !axes.empty() && !axes.back().dim && !axis.dim &&
        ((!axes.back().pooled && !axis.pooled && axis.followsOuter) ||
         (isGlobal(axes.back()) && isGlobal(axis) &&
          followsLastIn(inputLayouts)));
    axes.push_back(actAsOne ? merge(axes.pop_back_val(), axis) : axis);
    last = dim;
  }

  nest.channelStrides = InputOffsets(Extents(inputLayouts.size(), 1));
  nest.denseRows =
      axes.empty() || llvm::all_of(layouts, [&](const Layout &layout) {
        return layout.isInnermost(last);
      });
  if (!axes.empty() && !axes.back().pooled && nest.denseRows) {
    Axis channels = axes.pop_back_val();
    nest.channels = channels.input;
    nest.channelStrides = channels.inputStrides;
    nest.channelsDim = channels.dim;
    nest.denseRows = channels.followsOuter;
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
static constexpr int64_t kTypicalChannels = 256, kTypicalFewChannels = 4;
static constexpr int64_t kTypicalWindow = 3;

Nest Nest::withTypicalSizes(bool hasFewChannels) const {
  Nest nest = *this;
  // Sizes are also capped, so that the product of a few cannot overflow.
  auto assume = [](Int &size, Int typical) {
    size = clamp(size.getConstant() ? size : typical, 1, 1 << 24);
  };
  assume(nest.channels,
         hasFewChannels ? kTypicalFewChannels : kTypicalChannels);
  for (Axis &axis : nest.axes) {
    // An input that is shorter than its window would hide what sharing gains.
    constexpr int64_t kLeastWindows = 4;
    Int extent = min(axis.getExtent().constantOr(1), 1 << 24);
    assume(axis.input, max(kTypicalSize * min(axis.stride.constantOr(1), 4),
                           kLeastWindows * extent));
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
    // The estimates have no use for the place of a tile.
    axis.tile = std::nullopt;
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
  axis.inputStrides = channelStrides;
  axis.outputStride = channels = 1;
}

void Nest::turnChannelsIntoColumns() {
  Axis axis{{channels, channels}};
  axis.inputStrides = channelStrides;
  axis.followsOuter = denseRows;
  axis.outputStride = axis.indicesStride = channels = 1;
  axis.dim = std::exchange(channelsDim, std::nullopt);
  axis.unrolled = denseRows = true;
  axes.push_back(axis);
}

void Nest::turnColumnsIntoRows() {
  Axis unit{{1, 1}};
  unit.inputStrides = columns().inputStrides;
  unit.outputStride = columns().outputStride;
  unit.indicesStride = columns().indicesStride;
  unit.unrolled = true;
  axes.push_back(unit);
}

Int getLeastWidth(const AxisGeometry &axis) {
  TilePlace place = axis.getPlace();
  return axis.bins ? ceilDiv(place.wholeInput, max(place.wholeOutput, 1))
                   : axis.window;
}

void Nest::foldRowsIntoColumns(ReduceWindowOp op) {
  Axis axis = columns();
  if (axis.global)
    axis.stride = axis.input;
  else if (axis.bins || axis.hasBorder() ||
           !areEqual(axis.input, axis.output * axis.stride))
    return;
  if (rows().pooled || rows().dim || axis.dim || op.getTieRule() ||
      !axis.followsOuter)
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
