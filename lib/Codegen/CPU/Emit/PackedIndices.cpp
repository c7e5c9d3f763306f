#include "Codegen/CPU/Emit/PackedIndices.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::cpu {

using arith::CmpIPredicate;

static constexpr int64_t kInfinityBits = 0x7F800000;

/// Turns the order of i32 integers into that of keys, and back.
static Value flipIntegers(IRBuilder &b, ReduceWindowOp op, Value integers) {
  Combiner combiner = op.getCombiner();
  bool isUnsigned = combiner == Combiner::MaxUI || combiner == Combiner::MinUI;
  return BitOps{b}.apply<arith::XOrIOp>(
      integers, (isUnsigned ? INT32_MIN : 0) ^ (isMax(combiner) ? 0 : -1));
}

/// Turns indices from 1 on into ranks, of which the greatest wins a tie, and
/// back. Of two NaNs the later always wins. `isNaN` is null for integers.
static Value flipIndices(IRBuilder &b, ReduceWindowOp op, Value indices,
                         Value isNaN) {
  if (op.getTieRule() == Ties::Last)
    return indices;
  // This is 2^31 minus the number, which wraps around.
  Value downwards =
      arith::SubIOp::create(b, BitOps{b}.constant(indices, INT32_MIN), indices);
  return isNaN ? arith::SelectOp::create(b, isNaN, indices, downwards)
               : downwards;
}

Value packTaps(IRBuilder &b, ReduceWindowOp op, Value values, Value indices) {
  BitOps ops{b};
  Type type = indices.getType();
  Value key, isNaN, sign = ops.constant(indices, 0);
  if (isFloatCombiner(op.getCombiner())) {
    Value bits =
        bitcast(b, castFloat(b, values, b.getF32Type()), b.getI32Type());
    Value magnitude = ops.apply<arith::AndIOp>(bits, INT32_MAX);
    Value negated = arith::SubIOp::create(b, sign, magnitude);
    Value loses = ops.compare(isMax(op.getCombiner()) ? CmpIPredicate::slt
                                                      : CmpIPredicate::sge,
                              bits, 0);
    key = arith::SelectOp::create(b, loses, negated, magnitude);
    isNaN = ops.compare(CmpIPredicate::sgt, magnitude, kInfinityBits);
    Value ofNaN = ops.constant(key, ignoresNaN(op.getCombiner()) ? -INT32_MAX
                                                                 : INT32_MAX);
    key = arith::SelectOp::create(b, isNaN, ofNaN, key);
    sign = ops.apply<arith::ShRUIOp>(bits, 31);
  } else {
    // Sign extension keeps the unsigned order too.
    key = flipIntegers(b, op,
                       values.getType() == type
                           ? values
                           : arith::ExtSIOp::create(b, type, values));
  }
  // Ranks start at 1, so that no tap is `kNoPackedTap`.
  Value rank = flipIndices(b, op, ops.apply<arith::AddIOp>(indices, 1), isNaN);
  Value low =
      b.createOrFold<arith::OrIOp>(ops.apply<arith::ShLIOp>(rank, 1), sign);
  // Every CPU that we compile for is little-endian.
  Value halves = vector::InterleaveOp::create(b, low, key);
  return vector::BitCastOp::create(b, withElement(type, b.getI64Type()),
                                   halves);
}

std::pair<Value, Value> unpackTaps(IRBuilder &b, ReduceWindowOp op,
                                   Value packed) {
  BitOps ops{b};
  Type type = withElement(packed.getType(), b.getI32Type());
  Value low = arith::TruncIOp::create(b, type, packed);
  Value key =
      arith::TruncIOp::create(b, type, ops.apply<arith::ShRUIOp>(packed, 32));
  Type element = op.getAccumulatorType();
  Value values, isNaN;
  if (isFloatCombiner(op.getCombiner())) {
    Value magnitude = math::AbsIOp::create(b, key);
    isNaN = ops.compare(CmpIPredicate::sgt, magnitude, kInfinityBits);
    Value bits =
        arith::OrIOp::create(b, magnitude, ops.apply<arith::ShLIOp>(low, 31));
    values = castFloat(b, bitcast(b, bits, b.getF32Type()), element);
  } else {
    values = flipIntegers(b, op, key);
    if (!element.isInteger(32))
      values = arith::TruncIOp::create(b, withElement(type, element), values);
  }
  Value rank = flipIndices(b, op, ops.apply<arith::ShRUIOp>(low, 1), isNaN);
  return {values, ops.apply<arith::SubIOp>(rank, 1)};
}

} // namespace mlir::pool::cpu
