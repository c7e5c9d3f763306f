#include "Codegen/CPU/Emit/Reducer.h"

#include "Codegen/CPU/Emit/Accumulator.h"
#include "Codegen/CPU/Emit/PackedIndices.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::cpu {

using arith::CmpIPredicate;

/// CPUs cannot compare floats of fewer than 32 bits, so those become integer
/// keys that sort the same way. Keys put -0 below +0, whereas indices and
/// `ties` need the zeros to be equal. With those, the floats become f32.
Type Reducer::getStateType(ReduceWindowOp op, const Schedule &schedule) {
  if (schedule.packsIndices(op))
    return IntegerType::get(op.getContext(), 64);
  Type type = op.getAccumulatorType();
  unsigned bits = type.getIntOrFloatBitWidth();
  if (!isa<FloatType>(type) || isSum(op.getCombiner()) || bits >= 32)
    return type;
  if (op.getTieRule())
    return Float32Type::get(op.getContext());
  return IntegerType::get(op.getContext(), bits);
}

/// Whether the states of `op` are integer keys that stand for floats.
static bool usesKeys(ReduceWindowOp op, Type stateType) {
  return isFloatCombiner(op.getCombiner()) && isa<IntegerType>(stateType);
}

/// Whether the index of every tap, counted from its window's start, is sure to
/// fit in i32.
static bool tapIndicesFitInI32(const Nest &nest) {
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
                 const Nest &nest, const Schedule &schedule)
    : b(b), target(target), op(op), stateType(getStateType(op, schedule)),
      combiner(op.getCombiner()), packs(schedule.packsIndices(op)) {
  if (packs)
    combiner = Combiner::MaxSI;
  else if (usesKeys(op, stateType))
    combiner = isMax(combiner) ? Combiner::MaxSI : Combiner::MinSI;
  if (op.getTieRule() && !packs)
    indexType = b.getIntegerType(tapIndicesFitInI32(nest) ? 32 : 64);
}

bool Reducer::mayRepeatTaps() const {
  return !isSum(combiner) && !hasIndices();
}

Value Reducer::encode(Value values) const {
  if (getElementTypeOrSelf(values) == stateType)
    return values;
  if (!usesKeys(op, stateType))
    return castFloat(b, values, stateType);
  return toOrderedBits(b, values, hasNaNsOnTop(op.getCombiner()));
}

Value Reducer::prepare(ValueRange elements) const {
  if (packs)
    return packTaps(b, op,
                    inlineRegion(b, op.getPrologue(), elements.drop_back()),
                    elements.back());
  return encode(inlineRegion(b, op.getPrologue(), elements));
}

bool Reducer::isPrepareIdentity() const {
  return !packs && isIdentity(op.getPrologue()) &&
         op.getAccumulatorType() == stateType;
}

Partial Reducer::conclude(Partial partial, bool mayBeEmpty) const {
  Type type = op.getAccumulatorType();
  if (packs) {
    auto [values, indices] = unpackTaps(b, op, partial.value);
    if (!mayBeEmpty)
      return {values, indices};
    Value isEmpty =
        BitOps{b}.compare(CmpIPredicate::eq, partial.value, kNoPackedTap);
    Value empty = createSplat(b, values.getType(), getEmptyResult(op));
    values = arith::SelectOp::create(b, isEmpty, empty, values);
    Value none = createIntSplat(b, indices.getType(), -1);
    return {values, arith::SelectOp::create(b, isEmpty, none, indices)};
  }
  if (usesKeys(op, stateType))
    partial.value =
        fromOrderedBits(b, partial.value, type, hasNaNsOnTop(op.getCombiner()));
  else if (type != stateType)
    partial.value = castFloat(b, partial.value, type);
  return partial;
}

Partial Reducer::getEmpty(int64_t lanes) const {
  if (packs)
    return {createIntSplat(b, VectorType::get(lanes, stateType), kNoPackedTap),
            {}};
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

Partial Reducer::pickWinners(Partial first, Partial second) const {
  // A tie is decided by which tap is the later. Both orders are tested side by
  // side, which is quicker than sorting the taps first.
  BitOps ops{b};
  Value inOrder =
      arith::CmpIOp::create(b, CmpIPredicate::slt, first.index, second.index);
  Value wins = beats(second.value, first.value);
  Value holds = ops.apply<arith::XOrIOp>(beats(first.value, second.value), 1);
  Value takes = arith::SelectOp::create(b, inOrder, wins, holds);
  takes = arith::AndIOp::create(
      b, takes, ops.compare(CmpIPredicate::sge, second.index, 0));
  takes = arith::OrIOp::create(b, takes,
                               ops.compare(CmpIPredicate::slt, first.index, 0));
  Value value = arith::SelectOp::create(b, takes, second.value, first.value);
  return {value, arith::SelectOp::create(b, takes, second.index, first.index)};
}

Partial Reducer::reduceLanes(Partial partial, int64_t channels) const {
  for (int64_t half = getLanes(partial.value) / 2; half >= channels;
       half /= 2) {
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
      partial = pickWinners(low, high);
      continue;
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

} // namespace mlir::pool::cpu
