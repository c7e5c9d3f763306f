// `pool.spread_windows`, the gradient of a pooling, as one gather. Each thread
// has a small block of outputs, so the order of each sum is fixed:
//
//   for each window that reaches into the block:           // mostly unrolled
//     load its element, and its index, for a vector of channels
//     for each output of the block:                        // unrolled
//       add the element's share, if the window has a tap there
//   store the sums, in vectors
//
// For an Lp norm, a share is divided by a power of its window's norm, which the
// thread computes again.
//
// Where it can be, a block is a whole number of strides long. Which window has
// a tap at which output is then the same in every block, and takes no test.

#include "Codegen/GPU/Strategies/UnscheduledOps.h"

#include "Codegen/Common/Planes.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/Limits.h"
#include "Codegen/GPU/Emit/Shader.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/LpNorms.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

namespace mlir::pool::shader {

/// The longest stride that a block spans.
static constexpr int64_t kMostSpannedStride = 4;
/// The most sums of a thread, and the most windows that it visits without a
/// loop.
static constexpr int64_t kMostBlockSums = 32;
static constexpr int64_t kMostUnrolledWindows = 32;

namespace {
struct GatherAxis : AxisGeometry {
  /// The number of outputs of a thread along this axis.
  int64_t block = 1;
  bool isUnrolled = false;

  /// The most windows that reach into one block.
  int64_t countWindows() const;
};

/// One window on one axis, as a block sees it.
struct WindowOnAxis {
  /// Its number, which may be outside the input.
  Int number;
  /// The distance from its first tap to the first output of the block.
  Int distance;
};

class GatherKernel {
public:
  GatherKernel(IRBuilder &b, SpreadWindowsOp op, ArrayRef<AxisGeometry> pooled);
  void launch() const;

private:
  /// Where a thread's block is.
  struct Block {
    Int plane, channel;
    /// Its number on each axis.
    Extents numbers;
  };

  void chooseBlock();
  void emitThread(Shader &shader, const Block &block) const;
  /// Adds to `sums` what the windows give that start with `chosen`, which has
  /// one for each of the first axes.
  Values addWindows(Shader &shader, const Block &block,
                    ArrayRef<WindowOnAxis> chosen, Values sums) const;
  /// Adds to `sums` what one window gives.
  Values addWindow(Shader &shader, const Block &block,
                   ArrayRef<WindowOnAxis> window, Values sums) const;
  /// The reciprocal of the divisor of the window at `position`.
  Value getWeight(ArrayRef<Int> position) const;
  /// The channels of `block` at `place` in the point of an Lp norm, or at the
  /// nearest place in the plane.
  Values loadPoint(Shader &shader, const Block &block,
                   ArrayRef<Int> place) const;
  /// The sum of the terms of an Lp norm over `window`, for each channel.
  Values sumLpTerms(Shader &shader, const Block &block,
                    ArrayRef<WindowOnAxis> window) const;
  double getP() const { return op.getP()->convertToDouble(); }
  /// The position in its plane of the output `number` of `block`.
  Extents getPlace(const Block &block, int64_t number) const;
  /// One size of each axis.
  Extents getSizes(Int AxisGeometry::*size) const;
  Extents getBlockSizes() const;

  IRBuilder &b;
  mutable SpreadWindowsOp op;
  SmallVector<GatherAxis, 3> axes;
  const Planes from, to;
  const Type sumType;
  /// The channels of a thread.
  int64_t lanes = 1;
};
} // namespace

int64_t GatherAxis::countWindows() const {
  if (output.is(1))
    return 1;
  // A block that spans whole strides has its last output at a known distance
  // from the start of a window.
  Int phase = (block % stride).is(0) ? (padLow + block - 1) % stride : 0;
  return *ceilDiv(max(getExtent() + block - 1 - phase, 0), stride)
              .getConstant();
}

GatherKernel::GatherKernel(IRBuilder &b, SpreadWindowsOp op,
                           ArrayRef<AxisGeometry> pooled)
    : b(b), op(op),
      from(Planes::get(Evaluator(op, &b), op.getInput(), op.getDims())),
      to(Planes::get(Evaluator(op, &b), op.getOutput(), op.getDims())),
      sumType(getPowerType(getElementTypeOrSelf(op.getInput()),
                           op.getP() ? getP() : 1)) {
  for (const AxisGeometry &axis : pooled)
    axes.push_back({axis});
  chooseBlock();
}

void GatherKernel::chooseBlock() {
  Type element = getElementTypeOrSelf(op.getOutput());
  lanes = chooseUnit(element, to.channels);
  int64_t sums = lanes, windows = 1;
  // The root of a norm other than L1 and L2 takes too much code to repeat.
  if (op.getP() && getP() > 2) {
    sums = lanes = 1;
    windows = kMostUnrolledWindows;
  }
  for (GatherAxis &axis : llvm::reverse(axes)) {
    int64_t stride = *axis.stride.getConstant();
    int64_t wanted = stride <= kMostSpannedStride ? stride : 1;
    if (&axis == &axes.back() && to.channels.is(1))
      wanted = std::lcm(wanted, chooseUnit(element, axis.input));
    else if (stride == 1 && !axis.window.is(1))
      wanted = sums > 1 ? 2 : 8; // Neighbours share most of their windows.
    axis.block = sums * wanted <= kMostBlockSums ? wanted : 1;
    sums *= axis.block;
    axis.isUnrolled = axis.countWindows() <= kMostUnrolledWindows / windows;
    windows = axis.isUnrolled
                  ? windows * std::max<int64_t>(axis.countWindows(), 1)
                  : kMostUnrolledWindows;
  }
}

Extents GatherKernel::getSizes(Int AxisGeometry::*size) const {
  return llvm::map_to_vector<6>(
      axes, [&](const GatherAxis &axis) { return axis.*size; });
}

Extents GatherKernel::getBlockSizes() const {
  return llvm::map_to_vector<6>(
      axes, [](const GatherAxis &axis) { return Int(axis.block); });
}

Extents GatherKernel::getPlace(const Block &block, int64_t number) const {
  Extents place = delinearize(number, getBlockSizes());
  for (auto [index, axis, blockNumber] :
       llvm::zip_equal(place, axes, block.numbers))
    index = index + blockNumber * axis.block;
  return place;
}

Value GatherKernel::getWeight(ArrayRef<Int> position) const {
  if (IntegerAttr divisor = op.getDivisorAttr())
    return createFloatSplat(b, sumType,
                            1 / static_cast<double>(divisor.getInt()));
  // The divisor is a product over the axes, so the windows of a block can share
  // the reciprocals of its factors.
  Value one = createFloatSplat(b, sumType, 1), weight = one;
  for (auto [axis, index] : llvm::zip_equal(axes, position)) {
    TapCounts taps;
    taps.include(axis, index, /*inside=*/false);
    Int count =
        max(op.getCountIncludePad() ? taps.inPaddedInput : taps.inInput, 1);
    Value divisor = b.createOrFold<arith::SIToFPOp>(
        sumType, count.getAs(b, b.getI32Type()));
    weight = b.createOrFold<arith::MulFOp>(
        b.createOrFold<arith::DivFOp>(one, divisor), weight);
  }
  return weight;
}

/// Loads `count` neighbouring elements of `memref`, in the widest vectors.
static Values loadNeighbours(Shader &shader, Value memref, Int offset,
                             int64_t count) {
  DeviceArray array =
      shader.bind(memref, chooseUnit(getElementTypeOrSelf(memref), Int(count)));
  Values elements;
  for (int64_t i = 0; i < count; i += array.getUnit())
    elements.append(array.load(offset + i));
  return elements;
}

Values GatherKernel::loadPoint(Shader &shader, const Block &block,
                               ArrayRef<Int> place) const {
  Extents nearest;
  for (auto [axis, index] : llvm::zip_equal(axes, place))
    nearest.push_back(clampIndex(index, axis.input));
  Int offset = to.getOffset(block.plane,
                            linearize(nearest, getSizes(&AxisGeometry::input)),
                            block.channel);
  return llvm::map_to_vector<2>(
      loadNeighbours(shader, op.getPoint(), offset, lanes),
      [&](Value x) { return castFloat(b, x, sumType); });
}

Values GatherKernel::sumLpTerms(Shader &shader, const Block &block,
                                ArrayRef<WindowOnAxis> window) const {
  Value zero = createFloatSplat(b, sumType, 0);
  Values sums(lanes, zero);
  Extents sizes = getSizes(&AxisGeometry::window);
  for (int64_t tap : llvm::seq(*product(sizes).getConstant())) {
    // Counted from the block, a tap of two windows has one address, and so is
    // loaded once.
    Extents place = delinearize(tap, sizes);
    Bool isInside = true;
    for (auto [index, axis, onAxis, number] :
         llvm::zip_equal(place, axes, window, block.numbers)) {
      index = number * axis.block + (index * axis.dilation - onAxis.distance);
      if (axis.hasBorder())
        isInside = isInside & Interval{0, axis.input}.contains(index);
    }
    Values elements = loadPoint(shader, block, place);
    for (auto [sum, x] : llvm::zip_equal(sums, elements)) {
      Value term = emitLpTerm(b, x, getP());
      term = b.createOrFold<arith::SelectOp>(isInside.get(b), term, zero);
      sum = arith::AddFOp::create(b, sum, term);
    }
  }
  return sums;
}

Values GatherKernel::addWindow(Shader &shader, const Block &block,
                               ArrayRef<WindowOnAxis> window,
                               Values sums) const {
  // A window outside the input loads the nearest one, and adds nothing.
  Bool exists = true;
  Extents position;
  for (auto [axis, onAxis] : llvm::zip_equal(axes, window)) {
    exists = exists & Interval{0, axis.output}.contains(onAxis.number);
    position.push_back(clampIndex(onAxis.number, axis.output));
  }
  Int offset = from.getOffset(
      block.plane, linearize(position, getSizes(&AxisGeometry::output)),
      block.channel);
  Values shares = loadNeighbours(shader, op.getInput(), offset, lanes);
  Value weight = op.getIndices() || op.getP() ? Value() : getWeight(position);
  Values norms = op.getP() ? sumLpTerms(shader, block, window) : Values();
  Value zero = createFloatSplat(b, sumType, 0);
  for (auto [lane, share] : llvm::enumerate(shares)) {
    share = castFloat(b, share, sumType);
    if (op.getP())
      share = emitLpShare(b, share, norms[lane], getP());
    if (weight)
      share = b.createOrFold<arith::MulFOp>(share, weight);
    share = b.createOrFold<arith::SelectOp>(exists.get(b), share, zero);
  }
  Extents indices;
  if (op.getIndices())
    for (Value index : loadNeighbours(shader, op.getIndices(), offset, lanes))
      indices.push_back(narrowIndex(b, index));

  for (int64_t output : llvm::seq(static_cast<int64_t>(sums.size()) / lanes)) {
    Bool isTap = true;
    for (auto [axis, onAxis, inBlock] :
         llvm::zip_equal(axes, window, delinearize(output, getBlockSizes()))) {
      Int distance = onAxis.distance + inBlock;
      isTap = isTap & Interval{0, axis.getExtent()}.contains(distance) &
              (distance % axis.dilation == 0);
    }
    if (isTap.isFalse())
      continue;
    Int ownIndex =
        linearize(getPlace(block, output), getSizes(&AxisGeometry::input));
    for (int64_t lane : llvm::seq(lanes)) {
      Bool adds = indices.empty() ? isTap : isTap & (indices[lane] == ownIndex);
      Value &sum = sums[output * lanes + lane];
      Value added = arith::AddFOp::create(b, sum, shares[lane]);
      sum = b.createOrFold<arith::SelectOp>(adds.get(b), added, sum);
    }
  }
  return sums;
}

Values GatherKernel::addWindows(Shader &shader, const Block &block,
                                ArrayRef<WindowOnAxis> chosen,
                                Values sums) const {
  if (chosen.size() == axes.size())
    return addWindow(shader, block, chosen, std::move(sums));
  const GatherAxis &axis = axes[chosen.size()];
  Int number = block.numbers[chosen.size()];
  // The last window that starts in the block or before it.
  WindowOnAxis last;
  Int reach = axis.padLow + axis.block - 1;
  if (axis.output.is(1)) {
    last = {0, number * axis.block + axis.padLow};
  } else if ((axis.block % axis.stride).is(0)) {
    last = {number * (axis.block / axis.stride) + reach / axis.stride,
            reach % axis.stride - (axis.block - 1)};
  } else {
    Int end = number * axis.block + reach;
    last = {end / axis.stride, end % axis.stride - (axis.block - 1)};
  }

  int64_t count = axis.countWindows();
  auto visit = [&](Int i, ValueRange carried) {
    Int back = count - 1 - i;
    SmallVector<WindowOnAxis, 3> longer(chosen);
    longer.push_back({last.number - back, last.distance + back * axis.stride});
    return addWindows(shader, block, longer, carried);
  };
  if (!axis.isUnrolled)
    return accumulate(b, {0, count}, /*step=*/1, sums, visit);
  for (int64_t i : llvm::seq(count))
    sums = visit(i, sums);
  return sums;
}

void GatherKernel::emitThread(Shader &shader, const Block &block) const {
  int64_t outputs = *product(getBlockSizes()).getConstant();
  Values sums =
      addWindows(shader, block, {},
                 Values(outputs * lanes, createFloatSplat(b, sumType, 0)));
  for (int64_t output : llvm::seq(op.getP() ? outputs : 0))
    for (auto [lane, x] :
         llvm::enumerate(loadPoint(shader, block, getPlace(block, output)))) {
      Value &sum = sums[output * lanes + lane];
      sum = emitLpGradient(b, x, sum, getP());
    }
  Type element = getElementTypeOrSelf(op.getOutput());
  for (Value &sum : sums)
    sum = castFloat(b, sum, element);

  int64_t unit =
      to.channels.is(1)
          ? chooseUnit(element, {axes.back().block, axes.back().input})
          : lanes;
  DeviceArray array = shader.bind(op.getOutput(), unit);
  for (int64_t first = 0; first < outputs * lanes; first += unit) {
    Extents place = getPlace(block, first / lanes);
    Bool exists = true;
    for (auto [axis, index] : llvm::zip_equal(axes, place))
      if (!isKnownMultiple(axis.input, axis.block))
        exists = exists & (index < axis.input);
    when(b, exists, [&] {
      Int inPlane = linearize(place, getSizes(&AxisGeometry::input));
      array.store(ValueRange(sums).slice(first, unit),
                  to.getOffset(block.plane, inPlane, block.channel));
    });
  }
}

void GatherKernel::launch() const {
  Extents counts = {to.getSizes().front()};
  Int loopSteps = 0;
  for (const GatherAxis &axis : axes)
    counts.push_back(ceilDiv(axis.input, axis.block));
  // Each loop may take one more step to end.
  for (const GatherAxis &axis : llvm::reverse(axes))
    loopSteps = axis.isUnrolled ? loopSteps * axis.countWindows()
                                : min((loopSteps + 1) * axis.countWindows() + 1,
                                      kMaxElements);
  counts.push_back(to.channels / lanes);
  Shader::launchForEach(
      b, product(counts), kDefaultThreads, loopSteps,
      [&](Shader &shader, Int number) {
        Extents position = delinearize(number, counts);
        emitThread(shader,
                   {position.front(), position.back() * lanes,
                    Extents(ArrayRef(position).drop_front().drop_back())});
      });
}

LogicalResult emitSpreadWindows(IRBuilder &b, SpreadWindowsOp op) {
  Evaluator evaluator(op, &b);
  auto axes = llvm::map_to_vector<3>(
      llvm::seq(op.getDims().size()),
      [&](size_t number) { return op.getAxis(evaluator, number); });
  if (failed(checkWindowLimits(evaluator, axes)))
    return failure();
  GatherKernel(b, op, axes).launch();
  return success();
}

} // namespace mlir::pool::shader
