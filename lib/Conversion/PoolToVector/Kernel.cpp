#include "Conversion/PoolToVector/Kernel.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Support/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

Kernel::Kernel(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
               const Nest &nest, const Schedule &schedule)
    : b(b), target(target), nest(nest), schedule(schedule),
      reducer(b, target, op, nest), input(b, target, op.getInput()), op(op),
      output(b, target, op.getOutput()) {
  if (op.getIndices())
    indices.emplace(b, target, op.getIndices());
}

namespace {
/// An axis of `size` outputs, cut into tiles of `step`, or left whole for 0.
struct Tiling {
  Int size;
  int64_t step;

  bool isWhole() const { return step == 0 || (size <= step).isTrue(); }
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

void Kernel::forEachTile(function_ref<void(const Tile &)> visit) const {
  SmallVector<Tiling> tilings;
  for (const Axis &axis : nest.outerAxes())
    tilings.push_back({axis.output, 1});
  tilings.append({{nest.rows().output, schedule.tileRows},
                  {nest.columns().output, schedule.tileColumns},
                  {nest.channels, schedule.tileChannels}});

  Int tiles = 1;
  Int bytes = getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() / 8;
  for (const Tiling &tiling : tilings) {
    tiles = tiles * tiling.count();
    bytes = bytes * tiling.getTileSize();
  }
  if (tiles.is(0))
    return;
  for (const Axis &axis : nest.axes)
    bytes = bytes * ceilDiv(axis.input, max(axis.output, 1));

  forEachInParallel(b, tiles, bytes, [&](Int number) {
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
    visit(tile);
  });
}

void Kernel::forEachRow(const Tile &tile, bool separateInterior,
                        OutputsVisitor visit) const {
  forEach(b, tile.rows, 1, [&](Int row) {
    Outputs outputs;
    outputs.position = tile.outer;
    outputs.position.append({row, 0});
    Bool inside = separateInterior;
    for (auto [axis, position] :
         llvm::zip_first(nest.allButColumns(), outputs.position))
      if (axis.hasBorder())
        inside = inside & axis.getInterior(axis.getExtent()).contains(position);
    specialize(b, inside, [&](bool isInside) {
      outputs.rowInside = isInside;
      visit(outputs);
    });
  });
}

void Kernel::forEachColumn(const Tile &tile, Outputs row,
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
  Int begin = tile.columns.begin;
  Int end = tile.columns.end;
  Interval interior =
      axis.getInterior(step > 1 ? getColumnReach(axis) : axis.getExtent());
  auto isInside = [&](Int first) {
    if (step == 1 && !axis.hasBorder())
      return Bool(true);
    return (interior.begin <= first) & (first + step <= min(interior.end, end));
  };

  // With bounds that only the run time knows, one loop keeps the code short.
  if (!tile.columns.isConstant() || !interior.isConstant()) {
    forEach(b, tile.columns, step, [&](Int first) {
      specialize(b, isInside(first), [&](bool inside) {
        emit(first, inside || step == 1 ? step : min(end - first, step),
             inside);
      });
    });
    return;
  }

  // Otherwise the vectors at the borders get constant positions, and so
  // constant masks.
  auto roundDown = [&](Int x) {
    return begin + (clamp(x, begin, end) - begin) / step * step;
  };
  Int wholeEnd = roundDown(end);
  Int headEnd = roundDown(interior.begin + (step - 1));
  Int tailBegin = max(roundDown(interior.end), headEnd);
  forEach(b, {begin, headEnd}, step, [&](Int x) { emit(x, step, false); });
  forEach(b, {headEnd, tailBegin}, step, [&](Int x) { emit(x, step, true); });
  forEach(b, {tailBegin, wholeEnd}, step, [&](Int x) { emit(x, step, false); });
  if ((wholeEnd == end).isTrue())
    return;
  if (mayRepeatOutputs() && (wholeEnd > begin).isTrue())
    emit(end - step, step, isInside(end - step).isTrue());
  else
    emit(wholeEnd, end - wholeEnd, false);
}

void Kernel::forEachChannel(const Tile &tile, Outputs column,
                            OutputsVisitor visit) const {
  if (schedule.along == LaneAxis::Columns)
    return visit(column);
  column.channels = schedule.lanes;
  forEachVector(b, tile.channels, schedule.lanes, mayRepeatOutputs(),
                [&](Int first, Int count) {
                  column.channel = first;
                  column.activeLanes = count;
                  visit(column);
                });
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
  return first + Int::vector(b, outputs.getLanes(), [&](int64_t lane) {
           return lane / outputs.channels;
         });
}

Int Kernel::getPosition(const Outputs &outputs, int64_t dim) const {
  // Idle lanes get a position that exists, since it may index an array.
  auto keepBelow = [&](Int position, Int size) {
    return outputs.activeLanes.is(outputs.getLanes()) ? position
                                                      : min(position, size - 1);
  };
  if (dim == nest.channelsDim)
    return keepBelow(
        outputs.channel +
            Int::vector(b, outputs.getLanes(),
                        [&](int64_t lane) { return lane % outputs.channels; }),
        nest.channels);
  for (auto [i, axis] : llvm::enumerate(nest.axes))
    if (dim == axis.dim)
      return keepBelow(getLanePosition(outputs, i), axis.output);
  return 0;
}

void Kernel::storeIndices(const Outputs &outputs, Value inWindow) const {
  Int start = 0;
  bool mayBeEmpty = false;
  for (auto [i, axis] : llvm::enumerate(nest.axes)) {
    start = start + (axis.getStart(getLanePosition(outputs, i)) +
                     axis.getPlace().inputOrigin) *
                        axis.planeStride;
    mayBeEmpty |= axis.mayHaveEmptyWindows() || !(axis.window > 0).isTrue();
  }
  int64_t lanes = outputs.getLanes();
  Type type = VectorType::get(lanes, b.getI64Type());
  if (inWindow.getType() != type)
    inWindow = arith::ExtSIOp::create(b, type, inWindow);
  Value index =
      arith::AddIOp::create(b, inWindow, start.getAs(b, b.getI64Type(), lanes));
  if (mayBeEmpty) {
    Value none = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, inWindow,
                                       createIntSplat(b, type, 0));
    index = arith::SelectOp::create(b, none, inWindow, index);
  }
  indices->store(index, getOffset(outputs, &Axis::indicesStride),
                 outputs.activeLanes);
}

bool Kernel::countsTaps() const {
  return !op.getPadValue() && !op.getEpilogue().getArgument(1).use_empty();
}

void Kernel::finish(const Outputs &outputs, Partial partial) const {
  Int taps = 1;
  Int paddedTaps = 1;
  for (auto [i, axis] : llvm::enumerate(nest.axes)) {
    bool isColumns = i + 1 == nest.axes.size();
    bool inside = isColumns ? outputs.columnsInside : outputs.rowInside;
    bool isWhole = !axis.bins && (inside || !axis.hasBorder());
    Int position = getLanePosition(outputs, i);
    taps =
        taps * (isWhole ? axis.window : axis.getTapsInInput(position).size());
    paddedTaps = paddedTaps * (isWhole ? axis.window
                                       : axis.countTapsInPaddedInput(position));
  }

  Value value = reducer.conclude(partial.value);
  Int offset = getOffset(outputs, &Axis::outputStride);
  if (op.getPadValue()) {
    value = addPadding(b, op, value, paddedTaps - taps);
    taps = paddedTaps;
  }
  if (op.getAccumulate())
    value = combine(
        b, op,
        output.load(offset, outputs.getLanes(), {0, outputs.activeLanes}),
        value);
  value = inlineRegion(b, op.getEpilogue(), {value, taps.get(b)},
                       [&](int64_t dim) { return getPosition(outputs, dim); });
  output.store(value, offset, outputs.activeLanes);
  if (indices)
    storeIndices(outputs, partial.index);
}

} // namespace mlir::pool
