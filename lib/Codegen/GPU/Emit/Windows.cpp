#include "Codegen/GPU/Emit/Windows.h"

#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

/// A longer float sum is split into blocks, so that no term vanishes next to
/// the total.
static constexpr int64_t kSumBlock = 2048;

Tap Tap::at(const Axis &axis, Int position, bool inside) const {
  Int readable = inside ? position : max(min(position, axis.input - 1), 0);
  return {offset + readable * axis.inputStride,
          index + (position + axis.getPlace().inputOrigin) * axis.planeStride,
          inside ? valid : valid & Interval{0, axis.input}.contains(position)};
}

/// GPUs may flush subnormals, and ignore NaN and the sign of zero. So floats
/// are compared as integers that sort the same way.
static bool usesKeys(ReduceWindowOp op) {
  return isFloatCombiner(op.getCombiner()) && !isSum(op.getCombiner()) &&
         !op.getTieRule();
}

Type Windows::getStateType(ReduceWindowOp op) {
  Builder b(op);
  bool isWide = getBytes(op.getAccumulatorType()) > 4;
  if (isFloatCombiner(op.getCombiner()) && !usesKeys(op))
    return isWide ? b.getF64Type() : b.getF32Type();
  return b.getIntegerType(isWide ? 64 : 32);
}

Type Windows::getInputType() const {
  return getElementTypeOrSelf(op.getInput());
}

Combiner Windows::getStateCombiner() const {
  if (!usesKeys(op))
    return op.getCombiner();
  return isMax(op.getCombiner()) ? Combiner::MaxSI : Combiner::MinSI;
}

/// Extending the sign keeps the order of unsigned numbers too.
Value Windows::encode(Value accumulator) const {
  if (isa<FloatType>(stateType))
    return castFloat(b, accumulator, stateType);
  Value integer = usesKeys(op) ? toOrderedBits(b, accumulator,
                                               hasNaNsOnTop(op.getCombiner()))
                               : accumulator;
  return integer.getType() == stateType
             ? integer
             : b.createOrFold<arith::ExtSIOp>(stateType, integer);
}

Value Windows::decode(Value state) const {
  Type type = op.getAccumulatorType();
  if (isa<FloatType>(stateType))
    return castFloat(b, state, type);
  if (getBytes(type) < 4)
    state = arith::TruncIOp::create(
        b, b.getIntegerType(type.getIntOrFloatBitWidth()), state);
  return usesKeys(op)
             ? fromOrderedBits(b, state, type, hasNaNsOnTop(op.getCombiner()))
             : state;
}

Partial Windows::getEmpty() const {
  return {encode(arith::ConstantOp::create(b, getEmptyResult(op))),
          hasIndices() ? Int(-1).get(b) : Value()};
}

static Partial selectPartial(IRBuilder &b, Bool condition, Partial first,
                             Partial second) {
  if (condition.getConstant())
    return condition.isTrue() ? first : second;
  auto pick = [&](Value x, Value y) {
    return x ? b.createOrFold<arith::SelectOp>(condition.get(b), x, y)
             : Value();
  };
  return {pick(first.value, second.value), pick(first.index, second.index)};
}

Partial Windows::take(Value element, Tap tap) const {
  Partial partial{encode(inlineRegion(b, op.getPrologue(), element)),
                  hasIndices() ? tap.index.get(b) : Value()};
  return selectPartial(b, tap.valid, partial, getEmpty());
}

Partial Windows::append(Partial earlier, Partial later) const {
  if (!earlier.value)
    return later;
  if (!hasIndices())
    return {createCombinerOp(b, getStateCombiner(), earlier.value, later.value),
            {}};
  Bool beats(b, createBeats(b, op.getCombiner(), *op.getTieRule(), later.value,
                            earlier.value));
  // A tap that equals the identity must still win over nothing.
  return selectPartial(
      b, (Int(b, later.index) >= 0) & (beats | (Int(b, earlier.index) < 0)),
      later, earlier);
}

Partial Windows::merge(Partial first, Partial second) const {
  if (!hasIndices() || !first.value)
    return append(first, second);
  Bool inOrder = Int(b, first.index) < Int(b, second.index);
  return append(selectPartial(b, inOrder, first, second),
                selectPartial(b, inOrder, second, first));
}

Partials Windows::reduceInLoop(Interval range, Int step, Int bound,
                               size_t count,
                               function_ref<Partials(Int)> visit) const {
  if (getStateCombiner() == Combiner::AddF && !(bound <= kSumBlock).isTrue())
    return reduceInLoop(range, step * kSumBlock, 0, count, [&](Int first) {
      return reduceInLoop({first, min(first + step * kSumBlock, range.end)},
                          step, 0, count, visit);
    });

  auto pack = [](ArrayRef<Partial> partials) {
    Values values;
    for (Partial partial : partials)
      llvm::append_range(
          values, llvm::make_filter_range(Values{partial.value, partial.index},
                                          llvm::identity()));
    return values;
  };
  auto unpack = [&](ValueRange values) {
    Partials partials;
    for (size_t i = 0; i < values.size(); i += 1 + hasIndices())
      partials.push_back({values[i], hasIndices() ? values[i + 1] : Value()});
    return partials;
  };
  return unpack(accumulate(b, range, step, pack(Partials(count, getEmpty())),
                           [&](Int i, ValueRange carried) {
                             Partials partials = unpack(carried);
                             for (auto [partial, next] :
                                  llvm::zip_equal(partials, visit(i)))
                               partial = merge(partial, next);
                             return pack(partials);
                           }));
}

Partials Windows::reduceTaps(ArrayRef<Axis> axes, ArrayRef<Int> position,
                             Tap origin, size_t count,
                             function_ref<Partials(Tap)> visit) const {
  if (axes.empty())
    return visit(origin);
  const Axis &axis = axes.front();
  Int start = axis.getStart(position.front());
  auto visitTap = [&](Int tap, bool inside) {
    return reduceTaps(axes.drop_front(), position.drop_front(),
                      origin.at(axis, start + tap * axis.dilation, inside),
                      count, visit);
  };
  if (!isUnrolled(axis))
    return reduceInLoop(
        axis.getTapsInInput(position.front()), 1, min(axis.window, axis.input),
        count, [&](Int tap) { return visitTap(tap, /*inside=*/true); });
  Partials partials(count);
  for (int64_t tap : llvm::seq(*axis.window.getConstant()))
    for (auto [partial, next] :
         llvm::zip_equal(partials, visitTap(tap, !axis.hasBorder())))
      partial = append(partial, next);
  return partials;
}

Int Windows::countTaps(ArrayRef<Axis> axes) {
  Int taps = 1;
  for (const Axis &axis : axes)
    taps = taps * min(axis.window, axis.input);
  return taps;
}

bool Windows::isUnrolled(const Axis &axis) const {
  return axis.unrolled && !axis.window.is(0) &&
         (axis.window.is(1) || !hasCostlyTaps(op));
}

Int Windows::countLoopSteps(ArrayRef<Axis> axes) const {
  // A loop may take a step to end, and so may the one over its blocks.
  Int steps = 0;
  for (const Axis &axis : llvm::reverse(axes)) {
    Int taps = min(axis.window, axis.input);
    steps = isUnrolled(axis) ? axis.window * steps
                             : taps * (steps + 1) + taps / kSumBlock * 2 + 3;
  }
  return steps;
}

void Windows::finish(Shader &shader, ArrayRef<Partial> partials,
                     const Position &first, size_t axis, Int alignment) const {
  Int offset = linearize(first, getSizes());
  auto count = static_cast<int64_t>(partials.size());
  // A driver may assume that two views are of different buffers, so each array
  // has one.
  auto bind = [&](Value array) {
    return shader.bind(
        array, chooseUnit(getElementTypeOrSelf(array), count, alignment));
  };
  auto store = [&](Value array, ValueRange elements) {
    DeviceArray view = bind(array);
    for (int64_t i = 0; i < count; i += view.getUnit())
      view.store(elements.slice(i, view.getUnit()), offset + i);
  };
  Values results, indices;
  for (int64_t i : llvm::seq(count)) {
    Position position = first;
    position[axis] = position[axis] + i;
    TapCounts counts;
    for (auto [along, place] : llvm::zip_first(nest.axes, position))
      counts.include(along, place, /*inside=*/false);
    auto getPosition = [&](int64_t dim) -> Int {
      for (auto [along, place] : llvm::zip_first(nest.axes, position))
        if (along.dim == dim)
          return place;
      return dim == nest.channelsDim ? position.back() : 0;
    };
    auto loadOld = [&] {
      DeviceArray view = bind(op.getOutput());
      int64_t lane = i % view.getUnit();
      return view.load(offset + (i - lane), /*isWritten=*/true)[lane];
    };
    results.push_back(finishWindow(b, op, decode(partials[i].value), counts,
                                   loadOld, getPosition));
    if (op.getIndices())
      indices.push_back(Int(b, partials[i].index).getAs(b, b.getI64Type()));
  }
  store(op.getOutput(), results);
  if (op.getIndices())
    store(op.getIndices(), indices);
}

Extents Windows::getSizes() const {
  Extents sizes = llvm::map_to_vector<6>(nest.axes, std::mem_fn(&Axis::output));
  sizes.push_back(nest.channels);
  return sizes;
}

Extents Windows::getBlockSizes(const Schedule &schedule) const {
  Extents sizes(nest.outerAxes().size(), 1);
  sizes.append({schedule.rows, schedule.columns, schedule.channels});
  return sizes;
}

Extents Windows::countBlocks(const Schedule &schedule) const {
  Extents counts = getSizes();
  for (auto [count, size] : llvm::zip_equal(counts, getBlockSizes(schedule)))
    count = ceilDiv(count, size);
  return counts;
}

Position Windows::getBlockOrigin(const Schedule &schedule, Int number) const {
  Position origin = delinearize(number, countBlocks(schedule));
  for (auto [place, size] : llvm::zip_equal(origin, getBlockSizes(schedule)))
    place = place * size;
  return origin;
}

std::pair<Position, Bool> Windows::getInBlock(const Schedule &schedule,
                                              const Position &origin,
                                              Int number) const {
  Extents block = getBlockSizes(schedule);
  Position position = delinearize(number, block);
  Bool exists = true;
  for (auto [place, first, step, size] :
       llvm::zip_equal(position, origin, block, getSizes())) {
    place = place + first;
    if (!(size % step).is(0))
      exists = exists & (place < size);
  }
  return {position, exists};
}

SharedPartials::SharedPartials(Shader &shader, const Windows &windows,
                               int64_t count)
    : values(shader.allocate(windows.getStateType(), count)) {
  if (windows.hasIndices())
    indices.emplace(shader.allocate(shader.b.getIndexType(), count));
}

Partial SharedPartials::load(Int place) const {
  return {values.load(place).front(),
          indices ? indices->load(place).front() : Value()};
}

void SharedPartials::store(Partial partial, Int place) const {
  values.store(partial.value, place);
  if (indices)
    indices->store(partial.index, place);
}

} // namespace mlir::pool::shader
