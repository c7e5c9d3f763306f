// `pool.spread_windows` in one pass over its output. Codegen/Common/Gather.h
// shows how a block of outputs is computed:
//
//   for each plane and each row of blocks:
//     for each block in the row, for each vector of channels:
//       gather the block, and store it
//
// With few channels, the lanes of a vector are neighbouring blocks of the row,
// whose windows are neighbours too. Their outputs are interleaved afterwards.

#include "Codegen/CPU/Strategies/UnscheduledOps.h"

#include "Codegen/CPU/Emit/Sink.h"
#include "Codegen/Common/Gather.h"
#include "Dialect/Utils/GatherLimits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

namespace mlir::pool::cpu {

/// With a stride of 1, this many columns share the loads of their windows.
static constexpr int64_t kSharingColumns = 4;
/// The most windows that a block visits without a loop.
static constexpr int64_t kMostUnrolledWindows = 64;
/// About the most outputs in one item of the parallel loop.
static constexpr int64_t kMostItemElements = 1 << 16;

namespace {
/// Some lanes of neighbouring blocks, or of the channels of one block.
struct BlockVector {
  Int plane;
  /// The number of the first block on each axis.
  Extents block;
  Int channel = 0;
  Int activeLanes = 0;
  /// Whether the windows on the last axis are known to exist and to stay inside
  /// the plane, and the blocks to be whole.
  bool isInside = false;
};

class GatherLoops : private Gather {
public:
  /// `channels` stands for the op's, which it may give as a constant.
  GatherLoops(IRBuilder &b, const CpuTarget &target, SpreadWindowsOp op,
              Int channels);
  void emit() const;

private:
  void chooseBlock(const CpuTarget &target);
  /// Emits the blocks `range` on the last axis of the row of `row`.
  void emitRow(BlockVector row, Interval range) const;
  /// The blocks on the last axis that are inside, as `BlockVector` means it.
  Interval getInsideBlocks() const;
  void emitVector(const BlockVector &vector) const;
  Values addWindow(const BlockVector &vector, GatheredWindow window,
                   Values sums) const;
  /// Loads the indices at `offset`, in the form that `getWantedIndex` has.
  Value loadIndices(const BlockVector &vector, Int offset,
                    Interval active) const;
  /// The index with which `window` names the output `number` of its block.
  Int getWantedIndex(GatheredWindow window, int64_t number) const;
  void store(const BlockVector &vector, ValueRange sums) const;

  /// The row-major number of `place` among the `size` of each axis.
  Int linearize(ArrayRef<Int> place, Int AxisGeometry::*size) const;
  Int getOffset(const BlockVector &vector, ArrayRef<Int> place,
                const Planes &planes, Int AxisGeometry::*size) const {
    return (vector.plane * planes.positions + linearize(place, size)) *
               channels +
           vector.channel;
  }
  /// The number of each lane's block, counted from the vector's first.
  Int getLaneBlocks() const {
    return blocks == 1 ? Int(0)
                       : createIndexVector(b, lanes, [&](int64_t lane) {
                           return lane / (lanes / blocks);
                         });
  }

  const Int channels;
  const Buffer input;
  std::optional<Buffer> indices;
  const Sink output;
  int64_t lanes;
  /// The blocks in a vector. If there are several, it has all their channels.
  int64_t blocks = 1;
};
} // namespace

GatherLoops::GatherLoops(IRBuilder &b, const CpuTarget &target,
                         SpreadWindowsOp op, Int channels)
    : Gather(b, op), channels(channels), input(b, target, op.getInput()),
      output(b, target, op.getOutput(), /*streams=*/false),
      lanes(target.getLanes(sumType)) {
  if (op.getIndices())
    indices.emplace(b, target, op.getIndices());
  chooseBlock(target);
}

void GatherLoops::chooseBlock(const CpuTarget &target) {
  int64_t known = std::max<int64_t>(
      channels.constantOr(lanes * kMostInterleavedChannels), 1);
  if (known <= kMostInterleavedChannels &&
      (axes.back().stride <= kMostInterleavedStride).isTrue()) {
    lanes = std::lcm(lanes, known);
    blocks = lanes / known;
  } else {
    lanes = std::min<int64_t>(llvm::PowerOf2Ceil(known), lanes);
  }
  // The sums of a block may take half of the registers.
  int64_t room = target.registers / 2;
  for (GatherAxis &axis : llvm::reverse(axes)) {
    int64_t stride = *axis.stride.getConstant();
    bool isLast = &axis == &axes.back();
    bool isInterleaved = isLast && blocks > 1;
    if (isLast && !isInterleaved && stride == 1 && !axis.window.is(1))
      axis.block = kSharingColumns;
    else if (isInterleaved || stride <= room)
      axis.block = stride;
    room /= axis.block;
  }
  unrollUpTo(kMostUnrolledWindows);
}

Int GatherLoops::linearize(ArrayRef<Int> place, Int AxisGeometry::*size) const {
  Int number = 0;
  for (auto [axis, index] : llvm::zip_equal(axes, place))
    number = number * axis.*size + index;
  return number;
}

Value GatherLoops::loadIndices(const BlockVector &vector, Int offset,
                               Interval active) const {
  Value loaded = indices->load(offset, lanes, active);
  if (hasWindowPositions(op))
    return arith::ExtSIOp::create(b, VectorType::get(lanes, b.getI32Type()),
                                  loaded);
  Int origin = linearize(getPlace(vector.block, 0), &AxisGeometry::input) +
               getLaneBlocks() * axes.back().block;
  Value origins =
      broadcast(b, origin.getAs(b, indices->getElementType()), lanes);
  return arith::SubIOp::create(b, loaded, origins);
}

Int GatherLoops::getWantedIndex(GatheredWindow window, int64_t number) const {
  Extents place = getPlaceInBlock(number);
  if (!hasWindowPositions(op))
    return linearize(place, &AxisGeometry::input);
  Int position = 0;
  for (auto [axis, onAxis, inBlock] : llvm::zip_equal(axes, window, place))
    position = position * axis.getExtent() + onAxis.distance + inBlock;
  return position;
}

Values GatherLoops::addWindow(const BlockVector &vector, GatheredWindow window,
                              Values sums) const {
  // A window outside the input loads the nearest one, and adds nothing. Lanes
  // along the blocks are masked instead.
  Bool exists = true;
  Extents position;
  Interval active{0, vector.activeLanes};
  for (auto [axis, onAxis] : llvm::zip_equal(axes, window)) {
    position.push_back(onAxis.number);
    bool isLast = &axis == &axes.back();
    if (isLast && vector.isInside)
      continue;
    if (isLast && blocks > 1) {
      active = {(0 - onAxis.number) * channels,
                (axis.output - onAxis.number) * channels};
      continue;
    }
    exists = exists & Interval{0, axis.output}.contains(onAxis.number);
    position.back() = clamp(onAxis.number, 0, axis.output - 1);
  }
  Int offset = getOffset(vector, position, from, &AxisGeometry::output);
  Value zeros =
      createFloatSplat(b, VectorType::get(lanes, input.getElementType()), 0);
  Value share = input.loadOr(offset, active, zeros);
  share = castFloat(
      b, b.createOrFold<arith::SelectOp>(exists.get(b), share, zeros), sumType);
  Value found;
  if (indices) {
    found = loadIndices(vector, offset, active);
  } else {
    position.back() =
        clamp(position.back() + getLaneBlocks(), 0, axes.back().output - 1);
    share = arith::MulFOp::create(
        b, share, broadcast(b, getWeight(position, vector.isInside), lanes));
  }

  for (auto [number, sum] : llvm::enumerate(sums)) {
    Bool adds = hasTap(window, static_cast<int64_t>(number));
    if (adds.isFalse())
      continue;
    Value added = arith::AddFOp::create(b, sum, share);
    if (found) {
      Int wanted = getWantedIndex(window, static_cast<int64_t>(number));
      Value isNamed = arith::CmpIOp::create(
          b, arith::CmpIPredicate::eq, found,
          broadcast(b, wanted.getAs(b, getElementTypeOrSelf(found)), lanes));
      added = arith::SelectOp::create(b, isNamed, added, sum);
    }
    sum = b.createOrFold<arith::SelectOp>(adds.get(b), added, sum);
  }
  return sums;
}

void GatherLoops::store(const BlockVector &vector, ValueRange sums) const {
  const GatherAxis &last = axes.back();
  int64_t merged = blocks > 1 ? last.block : 1;
  for (int64_t number = 0; number < countBlockOutputs(); number += merged) {
    Extents place = getPlace(vector.block, number);
    Bool exists = true;
    for (auto [axis, index, inBlock] :
         llvm::zip_equal(axes, place, getPlaceInBlock(number)))
      if (!inBlock.is(0) && !(axis.input % axis.block).is(0) &&
          !(&axis == &last && vector.isInside))
        exists = exists & (index < axis.input);
    Int count = vector.activeLanes * merged;
    if (blocks > 1 && !vector.isInside)
      count = min((last.input - place.back()) * channels, count);
    Value all =
        interleaveLanes(b, sums.slice(number, merged), /*run=*/lanes / blocks);
    all = castFloat(b, all, output.buffer.getElementType());
    when(b, exists, [&] {
      output.store(all, getOffset(vector, place, to, &AxisGeometry::input),
                   count, /*ahead=*/std::nullopt);
    });
  }
}

void GatherLoops::emitVector(const BlockVector &vector) const {
  Values zeros(countBlockOutputs(),
               createFloatSplat(b, VectorType::get(lanes, sumType), 0));
  store(vector, forEachWindow(vector.block, zeros,
                              [&](GatheredWindow window, Values sums) {
                                return addWindow(vector, window,
                                                 std::move(sums));
                              }));
}

Interval GatherLoops::getInsideBlocks() const {
  const GatherAxis &axis = axes.back();
  if (!(axis.block % axis.stride).is(0))
    return {0, 0};
  // The block `n` visits the windows from `n * step + first` to `n * step +
  // last`.
  Int step = axis.block / axis.stride;
  Int last = axis.getLastWindow(0).number;
  Int first = last - axis.countWindows() + 1;
  Interval windows =
      indices ? Interval{0, axis.output} : axis.getInterior(axis.getExtent());
  return {
      ceilDiv(max(windows.begin - first, 0), step),
      min(ceilDiv(max(windows.end - last, 0), step), axis.input / axis.block)};
}

void GatherLoops::emitRow(BlockVector row, Interval range) const {
  auto emitBlocks = [&](Int first, bool isInside) {
    row.block.back() = first;
    row.isInside = isInside;
    row.activeLanes = lanes;
    if (blocks > 1)
      return emitVector(row);
    forEachVector(b, {0, channels}, lanes, /*mayOverlap=*/true,
                  [&](Int channel, Int active) {
                    row.channel = channel;
                    row.activeLanes = active;
                    emitVector(row);
                  });
  };
  Interval inside = getInsideBlocks();
  if (range.isConstant() && inside.isConstant() && blocks > 1)
    return forEachBlock(
        b, range, blocks, inside, /*mayOverlap=*/false,
        [&](Int first, Int, bool isInside) { emitBlocks(first, isInside); });
  forEach(b, range, blocks, [&](Int first) {
    // Many channels make up for the tests at the borders.
    Bool isInside =
        (channels <= lanes).isTrue()
            ? (inside.begin <= first) & (first + blocks <= inside.end)
            : false;
    specialize(b, isInside, [&](bool holds) { emitBlocks(first, holds); });
  });
}

void GatherLoops::emit() const {
  Extents counts = {to.count};
  for (const GatherAxis &axis : axes)
    counts.push_back(ceilDiv(axis.input, axis.block));
  // A long row is cut into items, so that threads can share it.
  Int rowBlocks = counts.back();
  Int blockElements = max(channels, 1) * countBlockOutputs();
  Int itemBlocks = ceilDiv(kMostItemElements, blockElements * blocks) * blocks;
  counts.back() = ceilDiv(rowBlocks, itemBlocks);
  Int bytes = min(itemBlocks, rowBlocks) * blockElements *
              (output.buffer.getElementBits() / 8);
  forEachInParallel(b, product(counts), bytes, [&](Int item) {
    BlockVector row;
    row.block.resize(axes.size());
    for (auto [number, count] :
         llvm::reverse(llvm::zip_equal(row.block, llvm::drop_begin(counts)))) {
      number = count.is(1) ? 0 : item % max(count, 1);
      item = item / max(count, 1);
    }
    row.plane = item;
    Int first = row.block.back() * itemBlocks;
    emitRow(row, {first, min(first + itemBlocks, rowBlocks)});
  });
}

void emitSpreadWindowsOp(IRBuilder &b, const CpuTarget &target,
                         SpreadWindowsOp op) {
  Int channels =
      Planes::get(Evaluator(op, &b), op.getOutput(), op.getDims()).channels;
  specialize(b, channels == 1, [&](bool isOne) {
    GatherLoops(b, target, op, isOne ? 1 : channels).emit();
  });
}

} // namespace mlir::pool::cpu
