#include "Conversion/PoolToVector/Reducer.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Support/FloatBits.h"
#include "Support/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

/// CPUs cannot compare floats of under 32 bits. Those become integer keys that
/// sort the same way, or f32 where indices need equal zeros to compare equal.
Type Reducer::getStateType(ReduceWindowOp op) {
  Type type = op.getAccumulatorType();
  unsigned bits = type.getIntOrFloatBitWidth();
  if (!isa<FloatType>(type) || isSum(op.getCombiner()) || bits >= 32)
    return type;
  if (op.getTieRule())
    return Float32Type::get(op.getContext());
  return IntegerType::get(op.getContext(), bits);
}

static bool usesKeys(ReduceWindowOp op) {
  return isFloatCombiner(op.getCombiner()) &&
         isa<IntegerType>(Reducer::getStateType(op));
}

static bool fitsInI32(const Nest &nest) {
  int64_t bound = 0;
  for (const Axis &axis : nest.axes) {
    if (!axis.pooled)
      continue;
    int64_t extent = axis.getExtent().constantOr(kMaxExtent);
    int64_t stride = axis.planeStride.constantOr(kMaxExtent);
    if (!llvm::isInt<30>(extent) || !llvm::isInt<30>(stride))
      return false;
    bound += extent * stride;
  }
  // Half of the range is left for lanes that run past a window's end.
  return llvm::isInt<31>(bound);
}

Reducer::Reducer(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
                 const Nest &nest)
    : b(b), target(target), op(op), stateType(getStateType(op)),
      combiner(op.getCombiner()) {
  if (usesKeys(op))
    combiner = isMax(combiner) ? Combiner::MaxSI : Combiner::MinSI;
  if (op.getTieRule())
    indexType = b.getIntegerType(fitsInI32(nest) ? 32 : 64);
}

bool Reducer::mayRepeatTaps() const {
  return !isSum(combiner) && !hasIndices();
}

Value Reducer::encode(Value values) const {
  if (getElementTypeOrSelf(values) == stateType)
    return values;
  if (!usesKeys(op))
    return castFloat(b, values, stateType);
  return toOrderedBits(b, values, hasNaNsOnTop(op.getCombiner()));
}

Value Reducer::prepare(Value elements) const {
  return encode(inlineRegion(b, op.getPrologue(), elements));
}

bool Reducer::takesElementsAsTheyAre() const {
  return isIdentity(op.getPrologue()) && op.getAccumulatorType() == stateType;
}

Value Reducer::conclude(Value states) const {
  Type type = op.getAccumulatorType();
  if (type == stateType)
    return states;
  if (!usesKeys(op))
    return castFloat(b, states, type);
  return fromOrderedBits(b, states, type, hasNaNsOnTop(op.getCombiner()));
}

Partial Reducer::getEmpty(int64_t lanes) const {

  Type type = op.getAccumulatorType();
  return {
      encode(createSplat(b, VectorType::get(lanes, type), getEmptyResult(op))),
      hasIndices() ? createIntSplat(b, VectorType::get(lanes, indexType), -1)
                   : Value()};
}

Value Reducer::beats(Value challenger, Value holder) const {
  return createBeats(b, combiner, op.getTieRule().value_or(Ties::First),
                     challenger, holder);
}

Partial Reducer::reduceLanes(Partial partial) const {
  for (int64_t half = getLanes(partial.value) / 2; half > 0; half /= 2) {
    auto slice = [&](int64_t first) {
      auto of = [&](Value vector) -> Value {
        if (!vector)
          return {};
        return vector::ExtractStridedSliceOp::create(b, vector, first, half, 1);
      };
      return Partial{of(partial.value), of(partial.index)};
    };
    Partial low = slice(0);
    Partial high = slice(half);
    if (hasIndices()) {
      // Ties go by position, so each lane must meet its two winners in order.
      Value inOrder =
          arith::CmpIOp::create(b, CmpIPredicate::slt, low.index, high.index);
      auto pick = [&](Partial first, Partial second) {
        return Partial{
            arith::SelectOp::create(b, inOrder, first.value, second.value),
            arith::SelectOp::create(b, inOrder, first.index, second.index)};
      };
      Partial earlier = pick(low, high);
      high = pick(high, low);
      low = earlier;
    }
    Accumulator pair(*this, half);
    pair.add(low);
    pair.add(high);
    partial = pair.get();
  }
  return partial;
}

Value Reducer::split(Value vector) const {
  int64_t native = target.getLanes(stateType);
  int64_t lanes = vector ? getLanes(vector) : 0;
  if (lanes <= native || lanes % native != 0)
    return vector;
  return b.createOrFold<vector::ShapeCastOp>(
      VectorType::get({lanes / native, native}, getElementTypeOrSelf(vector)),
      vector);
}

Value Reducer::join(Value vector) const {
  if (!vector)
    return {};
  return b.createOrFold<vector::ShapeCastOp>(
      VectorType::get(getLanes(vector), getElementTypeOrSelf(vector)), vector);
}

Value Reducer::concatenate(ArrayRef<Value> vectors) const {
  if (vectors.size() == 1)
    return vectors.front();
  auto count = static_cast<int64_t>(vectors.size());
  Value stack = vector::BroadcastOp::create(
      b, VectorType::get({count, getLanes(vectors.front())}, stateType),
      vectors.front());
  for (int64_t i : llvm::seq<int64_t>(1, count))
    stack = vector::InsertOp::create(b, vectors[i], stack, i);
  return join(stack);
}

Values Reducer::separate(Value whole, int64_t lanes) const {
  int64_t count = getLanes(whole) / lanes;
  Value stack = b.createOrFold<vector::ShapeCastOp>(
      VectorType::get({count, lanes}, stateType), whole);
  return llvm::map_to_vector<2>(llvm::seq(count), [&](int64_t i) {
    return b.createOrFold<vector::ExtractOp>(stack, i);
  });
}

Partial Reducer::carry(Interval range, Int step, Partial initial,
                       function_ref<Partial(Int, Partial)> body) const {
  auto pack = [&](Partial partial) {
    Values values = {split(partial.value)};
    if (partial.index)
      values.push_back(split(partial.index));
    return values;
  };
  auto unpack = [&](ValueRange values) {
    return Partial{join(values[0]),
                   values.size() > 1 ? join(values[1]) : Value()};
  };
  return unpack(
      accumulate(b, range, step, pack(initial), [&](Int i, ValueRange carried) {
        return pack(body(i, unpack(carried)));
      }));
}

Partial Reducer::updateIf(Bool condition, Partial partial,
                          function_ref<Partial()> update) const {
  Value old = split(partial.value);
  Values chosen =
      choose(b, condition, old.getType(), [&](bool updates) -> Values {
        return {updates ? split(update().value) : old};
      });
  return {join(chosen.front()), {}};
}

bool Accumulator::emulatesIeee() const {
  return !reducer.target.hasIeeeMaximum && !reducer.hasIndices() &&
         (reducer.combiner == Combiner::MaximumF ||
          reducer.combiner == Combiner::MinimumF);
}

void Accumulator::add(Value states, Int index, Bool valid) {
  if (valid.isFalse())
    return;
  if (reducer.hasIndices()) {
    Value number = index.getAs(b, reducer.indexType, lanes);
    return addWithIndex(reducer.split(states), reducer.split(number),
                        valid.isTrue() ? Value()
                                       : reducer.split(valid.get(b, lanes)));
  }
  if (!valid.isTrue())
    states = arith::SelectOp::create(b, valid.get(b, lanes), states,
                                     reducer.getEmpty(lanes).value);
  addValue(reducer.split(states));
}

void Accumulator::add(Partial partial) {
  if (!reducer.hasIndices())
    return addValue(reducer.split(partial.value));
  Value index = reducer.split(partial.index);
  addWithIndex(reducer.split(partial.value), index,
               arith::CmpIOp::create(b, CmpIPredicate::sge, index,
                                     createIntSplat(b, index.getType(), 0)));
}

void Accumulator::resume(Partial partial) {
  best = {reducer.split(partial.value), reducer.split(partial.index)};
  mayHaveNoWinner = true;
  untested = ordered = signs = {};
}

void Accumulator::addWithIndex(Value value, Value index, Value valid) {
  Value take = valid;
  if (!best.value) {
    Partial empty = reducer.getEmpty(lanes);
    best = valid
               ? Partial{reducer.split(empty.value), reducer.split(empty.index)}
               : Partial{value, index};
    mayHaveNoWinner = valid != nullptr;
    if (!valid)
      return;
  } else {
    take = reducer.beats(value, best.value);
    // A tap that equals the identity must still win over nothing.
    if (mayHaveNoWinner)
      take = arith::OrIOp::create(
          b, take,
          arith::CmpIOp::create(b, CmpIPredicate::slt, best.index,
                                createIntSplat(b, index.getType(), 0)));
    if (valid)
      take = arith::AndIOp::create(b, take, valid);
    else
      mayHaveNoWinner = false;
  }
  best = {arith::SelectOp::create(b, take, value, best.value),
          arith::SelectOp::create(b, take, index, best.index)};
}

void Accumulator::testForNaN(Value lhs, Value rhs) {
  Value both = arith::CmpFOp::create(b, CmpFPredicate::ORD, lhs, rhs);
  ordered = ordered ? arith::AndIOp::create(b, ordered, both) : both;
  untested = {};
}

/// x86's maximum is `x > best ? x : best`, which keeps a NaN in `best` and
/// drops one in `x`. One comparison finds the dropped NaNs of two taps. The
/// sign of a maximum, zero or not, is the AND of all signs, and that of a
/// minimum their OR.
void Accumulator::addValue(Value value) {
  Combiner combiner = reducer.combiner;
  if (!best.value) {
    best.value = value;
    return;
  }
  if (!emulatesIeee()) {
    best.value = createCombinerOp(b, combiner, best.value, value);
    return;
  }
  if (!reducer.op.getNsz()) {
    Type integer = b.getIntegerType(reducer.stateType.getIntOrFloatBitWidth());
    Value before = signs ? signs : bitcast(b, best.value, integer);
    Value bits = bitcast(b, value, integer);
    signs = isMax(combiner) ? Value(arith::AndIOp::create(b, before, bits))
                            : arith::OrIOp::create(b, before, bits);
  }
  Value better = arith::CmpFOp::create(
      b, isMax(combiner) ? CmpFPredicate::OGT : CmpFPredicate::OLT, value,
      best.value);
  best.value = arith::SelectOp::create(b, better, value, best.value);
  if (untested)
    testForNaN(untested, value);
  else
    untested = value;
}

/// `value` with the sign in the top bit of `signs`, which it can differ from in
/// one direction only.
static Value applySigns(IRBuilder &b, Value value, Value signs, bool isMax) {
  Type integer = getElementTypeOrSelf(signs);
  int64_t magnitude = llvm::maxIntN(integer.getIntOrFloatBitWidth());
  Value mask =
      createIntSplat(b, signs.getType(), isMax ? magnitude : ~magnitude);
  Value bits = bitcast(b, value, integer);
  if (isMax)
    bits = arith::AndIOp::create(b, bits, arith::OrIOp::create(b, signs, mask));
  else
    bits = arith::OrIOp::create(b, bits, arith::AndIOp::create(b, signs, mask));
  return bitcast(b, bits, getElementTypeOrSelf(value));
}

Partial Accumulator::get() {
  if (!best.value)
    return reducer.getEmpty(lanes);
  if (untested)
    testForNaN(untested, untested);
  Value value = best.value;
  if (signs)
    value = applySigns(b, value, signs, isMax(reducer.combiner));
  if (ordered)
    value = arith::SelectOp::create(
        b, ordered, value,
        createFloatSplat(b, value.getType(),
                         std::numeric_limits<double>::quiet_NaN()));
  return {reducer.join(value), reducer.join(best.index)};
}

} // namespace mlir::pool
