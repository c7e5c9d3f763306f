#include "Codegen/GPU/Emit/Reducer.h"

#include "Codegen/GPU/Emit/Indexing.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::shader {

bool reducesOrderedBits(ReduceWindowOp op, const GpuTarget &target) {
  // A rule for ties needs -0 to equal +0, and so keeps its floats.
  if (!isFloatCombiner(op.getCombiner()) || isSum(op.getCombiner()) ||
      op.getTieRule())
    return false;
  // Any GPU compares integers exactly. `maxnumf` may take either zero for the
  // greater, and few GPUs compute on floats of 8 bits.
  return !target.hasExactFloatMaxima || ignoresNaN(op.getCombiner()) ||
         getBytes(op.getAccumulatorType()) == 1;
}

Type getPartialType(ReduceWindowOp op, const GpuTarget &target) {
  Builder b(op);
  Type accumulator = op.getAccumulatorType();
  bool isWide = getBytes(accumulator) > kWordBytes;
  bool isNarrow = getBytes(accumulator) < kWordBytes && target.hasNarrowTypes &&
                  !op.getTieRule();
  if (!isFloatCombiner(op.getCombiner()) || reducesOrderedBits(op, target))
    return b.getIntegerType(isWide ? 64 : isNarrow ? 16 : 32);
  if (isNarrow && !isSum(op.getCombiner()))
    return accumulator;
  return isWide ? b.getF64Type() : b.getF32Type();
}

int64_t getPartialBytes(ReduceWindowOp op, const GpuTarget &target) {
  return getBytes(getPartialType(op, target)) +
         (op.getTieRule() ? kWordBytes : 0);
}

bool mayRepeatEdge(ReduceWindowOp op, const Axis &axis) {
  return !isSum(op.getCombiner()) && !op.getTieRule() && axis.dilation.is(1) &&
         !axis.mayHaveEmptyWindows();
}

Reducer Reducer::forTapsInAnyOrder() const {
  Reducer reducer = *this;
  reducer.tapsAreInOrder = false;
  return reducer;
}

Tap Reducer::moveTap(const Tap &tap, const Axis &axis, Int position,
                     bool inside, int64_t count) const {
  // A position past the end is clamped to the last element, and has to be
  // aligned again.
  Int readable =
      inside ? position : clampIndex(position, axis.input) / count * count;
  bool counts = inside || (count == 1 && mayRepeatEdge(op, axis));
  return {tap.offsets + readable * axis.inputStrides,
          tap.index +
              (position + axis.getPlace().inputOrigin) * axis.planeStride,
          counts ? tap.valid
                 : tap.valid & Interval{0, axis.input}.contains(position)};
}

Combiner Reducer::getCombiner() const {
  if (!usesOrderedBits)
    return op.getCombiner();
  return isMax(op.getCombiner()) ? Combiner::MaxSI : Combiner::MinSI;
}

Value Reducer::fromAccumulator(Value accumulator) const {
  if (isa<FloatType>(type))
    return castFloat(b, accumulator, type);
  Value integer = accumulator;
  if (usesOrderedBits)
    integer = toOrderedBits(b, accumulator, hasNaNsOnTop(op.getCombiner()));
  // Sign extension keeps the unsigned order as well as the signed one, so it
  // serves every integer combiner.
  return integer.getType() == type
             ? integer
             : b.createOrFold<arith::ExtSIOp>(type, integer);
}

Value Reducer::toAccumulator(Partial partial) const {
  Type accumulator = op.getAccumulatorType();
  if (isa<FloatType>(type))
    return castFloat(b, partial.value, accumulator);
  Value integer = partial.value;
  if (getElementWidth(accumulator) < getElementWidth(type))
    integer = arith::TruncIOp::create(
        b, b.getIntegerType(accumulator.getIntOrFloatBitWidth()), integer);
  if (!usesOrderedBits)
    return integer;
  return fromOrderedBits(b, integer, accumulator,
                         hasNaNsOnTop(op.getCombiner()));
}

Partial Reducer::getEmpty() const {
  return {fromAccumulator(arith::ConstantOp::create(b, getEmptyResult(op))),
          tracksIndex() ? Int(-1).get(b) : Value()};
}

static Partial selectPartial(IRBuilder &b, Bool condition, Partial ifTrue,
                             Partial ifFalse) {
  if (condition.getConstant())
    return condition.isTrue() ? ifTrue : ifFalse;
  auto pick = [&](Value x, Value y) {
    return x ? b.createOrFold<arith::SelectOp>(condition.get(b), x, y)
             : Value();
  };
  return {pick(ifTrue.value, ifFalse.value), pick(ifTrue.index, ifFalse.index)};
}

bool Reducer::worksOnPairs(ArrayRef<Partial> partials) const {
  return getBytes(type) < kWordBytes && partials.size() % 2 == 0 &&
         partials.front().value;
}

/// The vector of the values of the partials `first` and `first + 1`.
static Value joinPair(IRBuilder &b, ArrayRef<Partial> partials, size_t first) {
  return joinLanes(b, {partials[first].value, partials[first + 1].value});
}

static void splitPair(IRBuilder &b, Value pair,
                      MutableArrayRef<Partial> partials, size_t first) {
  for (auto [lane, value] : llvm::enumerate(splitLanes(b, pair)))
    partials[first + lane].value = value;
}

Partials Reducer::fromTaps(ArrayRef<Values> taps, Int index,
                           Int indexStep) const {
  Partials partials;
  for (const Values &elements : taps) {
    Value accumulator = inlineRegion(b, op.getPrologue(), elements);
    partials.push_back({accumulator, tracksIndex() ? index.get(b) : Value()});
    index = index + indexStep;
  }
  Type accumulator = op.getAccumulatorType();
  if (!usesOrderedBits || !worksOnPairs(partials) ||
      getBytes(accumulator) != getBytes(type)) {
    for (Partial &partial : partials)
      partial.value = fromAccumulator(partial.value);
    return partials;
  }
  for (Partial &partial : partials)
    partial.value = bitcast(b, partial.value, type);
  for (size_t i = 0; i < partials.size(); i += 2)
    splitPair(b,
              orderBits(b, joinPair(b, partials, i),
                        cast<FloatType>(accumulator),
                        hasNaNsOnTop(op.getCombiner())),
              partials, i);
  return partials;
}

Partials Reducer::dropUnless(Bool isValid, Partials partials) const {
  if (isValid.isTrue())
    return partials;
  Partial empty = getEmpty();
  if (!worksOnPairs(partials)) {
    for (Partial &partial : partials)
      partial = selectPartial(b, isValid, partial, empty);
    return partials;
  }
  Partial emptyPair = {broadcast(b, empty.value, 2), {}};
  for (size_t i = 0; i < partials.size(); i += 2) {
    Partial pair = {joinPair(b, partials, i), {}};
    splitPair(b, selectPartial(b, isValid, pair, emptyPair).value, partials, i);
  }
  return partials;
}

Partials
Reducer::reduceUnlessPadding(const Tap &tap,
                             function_ref<Partials(const Tap &)> reduce) const {
  return dropUnless(tap.valid,
                    reduce({tap.offsets, tap.index, /*valid=*/true}));
}

Partial Reducer::append(Partial earlier, Partial later) const {
  if (!earlier.value)
    return later;
  if (!tracksIndex())
    return {createCombinerOp(b, getCombiner(), earlier.value, later.value), {}};
  Bool beats(b, createBeats(b, op.getCombiner(), *op.getTieRule(), later.value,
                            earlier.value));
  // The values alone do not decide: a tap of -inf in a maximum equals the value
  // of an empty partial, and must still win over it.
  Bool laterHasTaps = Int(b, later.index) >= 0;
  Bool earlierIsEmpty = Int(b, earlier.index) < 0;
  return selectPartial(b, laterHasTaps & (beats | earlierIsEmpty), later,
                       earlier);
}

void Reducer::appendEach(MutableArrayRef<Partial> partials,
                         ArrayRef<Partial> later) const {
  if (!worksOnPairs(partials)) {
    for (auto [partial, next] : llvm::zip_equal(partials, later))
      partial = tapsAreInOrder ? append(partial, next) : merge(partial, next);
    return;
  }
  for (size_t i = 0; i < partials.size(); i += 2) {
    Value first = joinPair(b, partials, i);
    Value second = joinPair(b, later, i);
    splitPair(b, createCombinerOp(b, getCombiner(), first, second), partials,
              i);
  }
}

Partial Reducer::merge(Partial first, Partial second) const {
  if (!tracksIndex() || !first.value)
    return append(first, second);
  Bool inOrder = Int(b, first.index) < Int(b, second.index);
  Partial earlier = selectPartial(b, inOrder, first, second);
  Partial later = selectPartial(b, inOrder, second, first);
  return append(earlier, later);
}

/// Lists the values and indices of `partials`, for a loop to carry.
static Values flattenPartials(ArrayRef<Partial> partials) {
  Values values;
  for (Partial partial : partials) {
    values.push_back(partial.value);
    if (partial.index)
      values.push_back(partial.index);
  }
  return values;
}

/// The inverse of `flattenPartials`.
static Partials unflattenPartials(ValueRange values, bool hasIndices) {
  Partials partials;
  for (size_t i = 0; i < values.size(); i += hasIndices ? 2 : 1)
    partials.push_back({values[i], hasIndices ? values[i + 1] : Value()});
  return partials;
}

Partials Reducer::emitLoop(Interval range, Int step, size_t count,
                           function_ref<Partials(Int)> visit) const {
  auto mergeNext = [&](Int i, ValueRange carried) {
    Partials partials = unflattenPartials(carried, tracksIndex());
    forTapsInAnyOrder().appendEach(partials, visit(i));
    return flattenPartials(partials);
  };
  Values empty = flattenPartials(Partials(count, getEmpty()));
  return unflattenPartials(accumulate(b, range, step, empty, mergeNext),
                           tracksIndex());
}

Partials Reducer::reduceInLoop(Interval range, Int step, Int mostSteps,
                               size_t count,
                               function_ref<Partials(Int)> visit) const {
  if (getCombiner() != Combiner::AddF || (mostSteps <= kSumChunk).isTrue())
    return emitLoop(range, step, count, visit);
  return emitLoop(range, step * kSumChunk, count, [&](Int first) {
    Interval chunk = {first, min(first + step * kSumChunk, range.end)};
    return emitLoop(chunk, step, count, visit);
  });
}

SharedPartials::SharedPartials(Shader &shader, const Reducer &reducer,
                               int64_t count)
    : values(shader.b, shader.allocateShared(reducer.getType(), count),
             reducer.getType()) {
  IRBuilder &b = shader.b;
  if (reducer.tracksIndex())
    indices.emplace(b, shader.allocateShared(b.getI32Type(), count),
                    b.getIndexType());
}

Partial SharedPartials::load(Int offset) const {
  return {values.load(offset).front(),
          indices ? indices->load(offset).front() : Value()};
}

void SharedPartials::store(Partial partial, Int offset) const {
  values.store(partial.value, offset);
  if (indices)
    indices->store(partial.index, offset);
}

} // namespace mlir::pool::shader
