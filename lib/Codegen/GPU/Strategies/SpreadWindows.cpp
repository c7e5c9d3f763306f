// `pool.spread_windows` as one launch. Each thread gathers one block of outputs
// for a vector of channels, as Codegen/Common/Gather.h shows. For an Lp norm, a
// share is divided by a power of its window's norm, which the thread computes
// again.

#include "Codegen/GPU/Strategies/UnscheduledOps.h"

#include "Codegen/Common/Gather.h"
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
class GatherKernel : private Gather {
public:
  GatherKernel(IRBuilder &b, SpreadWindowsOp op) : Gather(b, op) {
    chooseBlock();
  }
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
  /// Adds to `sums` what one window gives.
  Values addWindow(Shader &shader, const Block &block, GatheredWindow window,
                   Values sums) const;
  /// The channels of `block` at `place` in the point of an Lp norm, or at the
  /// nearest place in the plane.
  Values loadPoint(Shader &shader, const Block &block,
                   ArrayRef<Int> place) const;
  /// The sum of the terms of an Lp norm over `window`, for each channel.
  Values sumLpTerms(Shader &shader, const Block &block,
                    GatheredWindow window) const;
  LpNorm getNorm() const {
    return {b, getElementTypeOrSelf(op.getOutput()),
            op.getP()->convertToDouble()};
  }

  /// The channels of a thread.
  int64_t lanes = 1;
};
} // namespace

void GatherKernel::chooseBlock() {
  Type element = getElementTypeOrSelf(op.getOutput());
  lanes = chooseUnit(element, to.channels);
  // The root of a norm other than L1 and L2 takes too much code to repeat.
  bool isCostly = op.getP() && getNorm().p > 2;
  if (isCostly)
    lanes = 1;
  int64_t sums = lanes;
  for (GatherAxis &axis : llvm::reverse(axes)) {
    int64_t stride = *axis.stride.getConstant();
    int64_t wanted = stride <= kMostSpannedStride ? stride : 1;
    if (&axis == &axes.back() && to.channels.is(1))
      wanted = std::lcm(wanted, chooseUnit(element, axis.input));
    else if (stride == 1 && !axis.window.is(1))
      wanted = sums > 1 ? 2 : 8; // Neighbours share most of their windows.
    axis.block = sums * wanted <= kMostBlockSums ? wanted : 1;
    sums *= axis.block;
    axis.hasOneWindow = axis.output.is(1);
  }
  unrollUpTo(isCostly ? 1 : kMostUnrolledWindows);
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
                                GatheredWindow window) const {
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
      Value term = getNorm().emitTerm(x);
      term = b.createOrFold<arith::SelectOp>(isInside.get(b), term, zero);
      sum = arith::AddFOp::create(b, sum, term);
    }
  }
  return sums;
}

Values GatherKernel::addWindow(Shader &shader, const Block &block,
                               GatheredWindow window, Values sums) const {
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
      share = getNorm().emitShare(share, norms[lane]);
    if (weight)
      share = b.createOrFold<arith::MulFOp>(share, weight);
    share = b.createOrFold<arith::SelectOp>(exists.get(b), share, zero);
  }
  Extents indices;
  if (op.getIndices())
    for (Value index : loadNeighbours(shader, op.getIndices(), offset, lanes))
      indices.push_back(narrowIndex(b, index));

  for (int64_t output : llvm::seq(static_cast<int64_t>(sums.size()) / lanes)) {
    Bool isTap = hasTap(window, output);
    if (isTap.isFalse())
      continue;
    Int ownIndex = linearize(getPlace(block.numbers, output),
                             getSizes(&AxisGeometry::input));
    for (int64_t lane : llvm::seq(lanes)) {
      Bool adds = indices.empty() ? isTap : isTap & (indices[lane] == ownIndex);
      Value &sum = sums[output * lanes + lane];
      Value added = arith::AddFOp::create(b, sum, shares[lane]);
      sum = b.createOrFold<arith::SelectOp>(adds.get(b), added, sum);
    }
  }
  return sums;
}

void GatherKernel::emitThread(Shader &shader, const Block &block) const {
  int64_t outputs = countBlockOutputs();
  Values sums = forEachWindow(
      block.numbers, Values(outputs * lanes, createFloatSplat(b, sumType, 0)),
      [&](GatheredWindow window, Values before) {
        return addWindow(shader, block, window, std::move(before));
      });
  for (int64_t output : llvm::seq(op.getP() ? outputs : 0))
    for (auto [lane, x] : llvm::enumerate(
             loadPoint(shader, block, getPlace(block.numbers, output)))) {
      Value &sum = sums[output * lanes + lane];
      sum = getNorm().emitGradient(x, sum);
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
    Extents place = getPlace(block.numbers, first / lanes);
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
  GatherKernel(b, op).launch();
  return success();
}

} // namespace mlir::pool::shader
