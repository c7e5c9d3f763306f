#include "Codegen/CPU/Emit/Kernel.h"

#include "Codegen/CPU/Strategy.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::cpu {

/// How far ahead a prefetch must be to hide the latency of memory.
static constexpr int64_t kPrefetchBytes = 2048;
/// An output of more than this many times the L2 size bypasses the caches. The
/// next op could not find it in the last-level cache anyway.
static constexpr int64_t kStreamedOutputL2Multiple = 16;

/// Whether to write `result` with non-temporal stores. It must be larger than
/// `leastBytes`, and its contiguous runs must be whole cache lines, since a
/// line that gets both ordinary and non-temporal stores is very slow.
static Bool shouldStream(const Nest &nest, const Schedule &schedule,
                         Value result, int64_t leastBytes) {
  Int run = nest.channels;
  if (schedule.isAlongColumns())
    run = run * nest.columns().output;
  return (nest.count(&Axis::output) * getElementBytes(result.getType()) >
          leastBytes) &
         (run * getElementBytes(result.getType()) % kCacheLineBytes == 0);
}

/// Whether the input may take more than half of the L2 cache.
static bool shouldPrefetch(ReduceWindowOp op, const Nest &nest,
                           const CpuTarget &target) {
  Int bytes =
      nest.count(&Axis::input) * getElementBytes(op.getInput().getType());
  return !(bytes <= target.l2Bytes / 2).isTrue();
}

Kernel::Kernel(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
               const Nest &nest, const Schedule &schedule)
    : b(b), target(target), op(op), nest(nest), schedule(schedule),
      reducer(b, target, op, nest, schedule),
      inputs(b, target, op, nest, schedule),
      prefetches(shouldPrefetch(op, nest, target)),
      output(b, target, op.getOutput(),
             Bool(!op.getAccumulate()) &
                 shouldStream(nest, schedule, op.getOutput(),
                              kStreamedOutputL2Multiple * target.l2Bytes)) {
  // Indices are read much later, if ever, so they need not stay in a cache.
  if (Value places = op.getIndices())
    indices.emplace(b, target, places,
                    shouldStream(nest, schedule, places, target.l2Bytes));
}

std::optional<Int> Kernel::getLookahead(StrideOf strideOf,
                                        const Buffer &buffer) const {
  if (!prefetches)
    return std::nullopt;
  int64_t elements = kPrefetchBytes * 8 / buffer.getElementBits();
  return getStrategy(schedule.strategy)
      .getPrefetchDistance(*this, strideOf, elements);
}

void Kernel::prefetchInputs(const InputOffsets &offsets, int64_t lanes) const {
  if (!prefetches)
    return;
  Extents ahead;
  for (size_t input : llvm::seq(op.getInputs().size()))
    ahead.push_back(*getLookahead(
        [&](const Axis &axis) { return axis.inputStrides[input]; },
        inputs.front()));
  inputs.prefetch(offsets + InputOffsets(ahead), lanes);
}

Int getPrefetchDistanceDownRows(const Kernel &kernel, StrideOf strideOf,
                                int64_t elements) {
  const Schedule &schedule = kernel.schedule;
  const Nest &nest = kernel.nest;
  // The next walk takes the next vector of channels, a whole walk from here.
  if (schedule.isAlongChannels())
    return schedule.lanes;
  // Otherwise, go as many rows down as it takes to pass `elements` elements.
  int64_t width =
      std::min(schedule.lanes * schedule.unroll,
               (nest.columns().output * nest.channels).constantOr(kMaxExtent));
  return strideOf(nest.rows()) *
         llvm::divideCeilSigned(elements, std::max(width, schedule.lanes));
}

namespace {
/// An axis of `size` outputs that is cut into tiles of `step` outputs. A step
/// of 0 leaves it whole.
struct Tiling {
  Int size;
  Int step;

  bool isWhole() const { return step.is(0) || (size <= step).isTrue(); }
  Int count() const { return isWhole() ? min(size, 1) : ceilDiv(size, step); }
  Int getTileSize() const { return isWhole() ? size : min(size, step); }
  Interval getTile(Int number) const {
    if (isWhole())
      return {0, size};
    Int begin = number * step;
    return {begin,
            (size % step).is(0) ? begin + step : min(begin + step, size)};
  }
};
} // namespace

/// Estimates the work of a tile whose outputs take `bytes` at the input's
/// element size, as the bytes that could be moved in the same time.
static Int estimateTileWork(const Nest &nest, Int bytes) {
  // Each input is read once. For every few windows that share an input, the
  // arithmetic takes as long again, up to a limit that sharing work sets.
  constexpr int64_t kWindowsPerRead = 3, kMostReads = 8;
  Int reads = 1;
  for (const Axis &axis : nest.axes) {
    bytes = bytes * ceilDiv(axis.input, max(axis.output, 1));
    if (!axis.bins) {
      Int overlap = ceilDiv(axis.window, max(axis.stride, 1)).constantOr(1);
      reads = reads + overlap / kWindowsPerRead;
    }
  }
  return bytes * min(reads, kMostReads);
}

/// The tile numbered `number`, counting in row-major order. `tilings` has the
/// outer axes, the rows, the columns and the channels.
static Tile getNumberedTile(ArrayRef<Tiling> tilings, Int number) {
  SmallVector<Interval> box(tilings.size());
  for (size_t i : llvm::reverse(llvm::seq(tilings.size()))) {
    Int count = tilings[i].count();
    box[i] = tilings[i].getTile(i == 0 ? number : number % count);
    number = number / count;
  }
  Tile tile;
  tile.channels = box.pop_back_val();
  tile.columns = box.pop_back_val();
  tile.rows = box.pop_back_val();
  for (Interval position : box)
    tile.outer.push_back(position.begin);
  return tile;
}

void Kernel::forEachTile(function_ref<void(const Tile &)> visit,
                         std::optional<Int> columns) const {
  SmallVector<Tiling> tilings;
  for (const Axis &axis : nest.outerAxes())
    tilings.push_back({axis.output, 1});
  tilings.append(
      {{nest.rows().output, schedule.tileRows},
       {nest.columns().output, columns.value_or(schedule.tileColumns)},
       {nest.channels, schedule.tileChannels}});

  Int tiles = 1;
  Int bytes = getElementBytes(op.getInput().getType());
  for (const Tiling &tiling : tilings) {
    tiles = tiles * tiling.count();
    bytes = bytes * tiling.getTileSize();
  }
  if (tiles.is(0))
    return;
  forEachInParallel(b, tiles, estimateTileWork(nest, bytes), [&](Int number) {
    Tile tile = getNumberedTile(tilings, number);
    inputs.holdScalars(tile.outer, [&] { visit(tile); });
    output.flush();
    if (indices)
      indices->flush();
  });
}

void Kernel::forEachRow(const Tile &tile, Outputs outputs,
                        bool separateInterior, OutputsVisitor visit) const {
  forEach(b, tile.rows, 1, [&](Int row) {
    outputs.moveTo(row, outputs.position.back());
    Bool inside = separateInterior;
    for (auto [axis, position] :
         llvm::zip_first(nest.allButColumns(), outputs.position))
      if (axis.hasBorder())
        inside = inside & axis.getInterior(axis.getExtent()).contains(position);
    specialize(b, inside, [&](bool isInside) {
      outputs.rowInside = outputs.outerInside = isInside;
      visit(outputs);
    });
  });
}

void Kernel::forEachColumn(const Tile &tile, Outputs row, ColumnReads reads,
                           OutputsVisitor visit) const {
  const Axis &axis = nest.columns();
  int64_t step = row.columns = schedule.getVectorColumns(nest);
  row.channels = schedule.getVectorChannels(nest);
  auto emit = [&](Int first, Int count, bool inside) {
    row.position.back() = first;
    row.activeLanes = count * row.channels;
    row.columnsInside = inside;
    visit(row);
  };
  Int end = tile.columns.end;
  Interval interior =
      axis.getInterior(reads == ColumnReads::WholeStrides ? getColumnReach(axis)
                                                          : axis.getExtent());
  auto isInside = [&](Int first) {
    if (step == 1 && !axis.hasBorder())
      return Bool(true);
    return (interior.begin <= first) & (first + step <= min(interior.end, end));
  };

  // With dynamic bounds, a single loop with a test inside keeps the code short.
  if (!tile.columns.isConstant() || !interior.isConstant()) {
    forEach(b, tile.columns, step, [&](Int first) {
      Bool inside = isInside(first);
      // With the padding in scratch memory, only the tap count has a border.
      if (reads == ColumnReads::PaddedScratch && !countsTaps())
        inside = false;
      specialize(b, inside, [&](bool isWhole) {
        emit(first, isWhole || step == 1 ? step : min(end - first, step),
             isWhole);
      });
    });
    return;
  }

  forEachBlock(b, tile.columns, step, interior, mayRepeatOutputs(), emit);
}

void Kernel::forEachChannel(const Tile &tile, Outputs column,
                            OutputsVisitor visit) const {
  if (schedule.isAlongColumns())
    return visit(column);
  column.channels = schedule.lanes;
  forEachVector(b, tile.channels, schedule.lanes, mayRepeatOutputs(),
                [&](Int first, Int count) {
                  column.channel = first;
                  column.activeLanes = count;
                  inputs.holdChannels(tile.outer, first, schedule.lanes,
                                      {0, count}, [&] { visit(column); });
                });
}

Value Kernel::loadTaps(const InputOffsets &offsets, int64_t lanes,
                       Interval active, bool masks) const {
  if (masks && reducer.isPrepareIdentity())
    return inputs.front().loadOr(offsets[0], active,
                                 reducer.getEmpty(lanes).value);
  Value states = reducer.prepare(inputs.load(offsets, lanes, active));
  Bool mask =
      masks ? getLaneMask(b, active, lanes, inputs.front().getElementBits())
            : Bool(true);
  if (mask.isTrue())
    return states;
  Value laneMask = broadcast(b, mask.get(b), lanes);
  return arith::SelectOp::create(b, laneMask, states,
                                 reducer.getEmpty(lanes).value);
}

Int Kernel::getOffset(const Outputs &outputs, Int Axis::*stride) const {
  Int offset = 0;
  for (auto [axis, position] : llvm::zip_equal(nest.axes, outputs.position))
    offset = offset + position * axis.*stride;
  return offset + outputs.channel;
}

Int Kernel::getLanePosition(const Outputs &outputs, size_t axis) const {
  Int first = outputs.position[axis];
  if (axis + 1 != nest.axes.size() || outputs.columns == 1)
    return first;
  if (outputs.laneColumns)
    return *outputs.laneColumns;
  return first + createIndexVector(b, outputs.getLanes(), [&](int64_t lane) {
           return lane / outputs.channels;
         });
}

Int Kernel::getPosition(const Outputs &outputs, int64_t dim) const {
  // Idle lanes get a position that exists, since the epilogue may use it to
  // index a buffer.
  auto keepBelow = [&](Int position, Int size) {
    return outputs.activeLanes.is(outputs.getLanes()) ? position
                                                      : min(position, size - 1);
  };
  if (dim == nest.channelsDim)
    return keepBelow(outputs.channel +
                         createIndexVector(b, outputs.getLanes(),
                                           [&](int64_t lane) {
                                             return lane % outputs.channels;
                                           }),
                     nest.channels);
  for (auto [i, axis] : llvm::enumerate(nest.axes))
    if (dim == axis.dim)
      return keepBelow(getLanePosition(outputs, i), axis.output);
  return 0;
}

bool Kernel::mayHaveEmptyWindows() const {
  return llvm::any_of(nest.axes, [](const Axis &axis) {
    return axis.mayHaveEmptyWindows() ||
           (!axis.bins && !(axis.window > 0).isTrue());
  });
}

/// Extends or truncates the signed integers `vector` to `element`.
static Value castIntegers(IRBuilder &b, Value vector, Type element) {
  Type type = withElement(vector.getType(), element);
  if (getElementWidth(type) > getElementWidth(vector.getType()))
    return arith::ExtSIOp::create(b, type, vector);
  return type == vector.getType() ? vector
                                  : arith::TruncIOp::create(b, type, vector);
}

void Kernel::storeIndices(const Outputs &outputs, Value found) const {
  Int start = 0;
  for (auto [i, axis] : llvm::enumerate(nest.axes)) {
    Int first =
        reducer.packsIndices() ? 0 : axis.getStart(getLanePosition(outputs, i));
    start = start + (first + axis.getPlace().inputOrigin) * axis.planeStride;
  }
  Value index = found;
  if (reducer.packsIndices())
    index = BitOps{b}.apply<arith::DivUIOp>(
        found, *schedule.getIndexScale(nest).getConstant());
  Type element = indices->buffer.getElementType();
  index = castIntegers(b, index, element);
  if (!hasWindowPositions(op)) {
    index = b.createOrFold<arith::AddIOp>(
        index, broadcast(b, start.getAs(b, element), outputs.getLanes()));
    // A window without taps keeps its index of -1.
    if (mayHaveEmptyWindows()) {
      Value isEmpty = BitOps{b}.compare(arith::CmpIPredicate::slt, found, 0);
      index = arith::SelectOp::create(
          b, isEmpty, createIntSplat(b, index.getType(), -1), index);
    }
  }
  indices->store(
      index, getOffset(outputs, &Axis::indicesStride), outputs.activeLanes,
      getLookahead(std::mem_fn(&Axis::indicesStride), indices->buffer));
}

bool Kernel::mayRepeatOutputs() const {
  // An epilogue that loads may be reading the output.
  return !op.getAccumulate() &&
         llvm::all_of(op.getEpilogue().getOps(), [](Operation &scalar) {
           return isMemoryEffectFree(&scalar);
         });
}

bool Kernel::countsTaps() const {
  return !op.getPadValue() && !op.getEpilogue().getArgument(1).use_empty();
}

void Kernel::finish(Outputs outputs, Partial partial) const {
  // Drop idle halves of the vector first. The epilogue may widen each register
  // of states to several, and would spend instructions on all of them.
  int64_t active = outputs.activeLanes.constantOr(outputs.getLanes());
  while (outputs.columns % 2 == 0 && active <= outputs.getLanes() / 2 &&
         !partial.index && !outputs.binWidths && !outputs.laneColumns) {
    outputs.columns /= 2;
    partial.value = vector::ExtractStridedSliceOp::create(
        b, partial.value, ArrayRef<int64_t>{0}, outputs.getLanes(), 1);
  }
  TapCounts taps;
  for (auto [i, axis] : llvm::enumerate(nest.axes)) {
    bool inside = &axis == &nest.columns() ? outputs.columnsInside
                  : &axis == &nest.rows()  ? outputs.rowInside
                                           : outputs.outerInside;
    if (&axis == &nest.columns() && outputs.binWidths)
      taps = {taps.inInput * *outputs.binWidths,
              taps.inPaddedInput * *outputs.binWidths};
    else
      taps.include(axis, getLanePosition(outputs, i), inside);
  }

  Int offset = getOffset(outputs, &Axis::outputStride);
  auto loadOld = [&] {
    return output.buffer.load(offset, outputs.getLanes(),
                              {0, outputs.activeLanes});
  };
  partial = reducer.conclude(partial, mayHaveEmptyWindows());
  Value value =
      finishWindow(b, op, partial.value, taps, loadOld,
                   [&](int64_t dim) { return getPosition(outputs, dim); });
  output.store(value, offset, outputs.activeLanes,
               getLookahead(std::mem_fn(&Axis::outputStride), output.buffer));
  if (indices)
    storeIndices(outputs, partial.index);
}

} // namespace mlir::pool::cpu
