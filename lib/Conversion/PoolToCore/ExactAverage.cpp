// The average of integers of 32 or 64 bits: the true mean, rounded to the
// nearest, with halves away from zero, and clamped to the type.
//
// The sum of 64-bit elements needs more bits than any back end has. So their
// upper and their lower halves are summed by a core op each. The verifier
// allows under 2^31 taps, so neither overflows.

#include "Conversion/PoolToCore/ScalarRegions.h"

#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool {

using arith::CmpIPredicate;

static constexpr int64_t kHalfBits = 32, kLowerHalf = UINT32_MAX;

/// The least and the greatest value of 32 bits, with the signedness of
/// `element`.
static std::pair<int64_t, int64_t> getLimitsOfHalf(Type element) {
  if (element.isUnsignedInteger())
    return {0, UINT32_MAX};
  return {INT32_MIN, INT32_MAX};
}

static Value emitCount(IRBuilder &b, const Average &average, Value taps) {
  // Unused lanes of a vector may have 0 taps, and must not divide by it.
  Int count = average.divisor ? Int(*average.divisor) : max(Int(b, taps), 1);
  return count.getAs(b, b.getI64Type());
}

static Value emitMeanOf32Bits(IRBuilder &b, Type element, Value sum,
                              Value count) {
  BitOps ops{b};
  // The division truncates, so half the count is added away from zero.
  Value half = ops.apply<arith::ShRSIOp>(count, 1);
  Value isNegative = ops.compare(CmpIPredicate::slt, sum, 0);
  Value lower = arith::SubIOp::create(b, sum, half);
  Value higher = arith::AddIOp::create(b, sum, half);
  Value mean = arith::DivSIOp::create(
      b, arith::SelectOp::create(b, isNegative, lower, higher), count);
  auto [least, most] = getLimitsOfHalf(element);
  mean =
      ops.apply<arith::MinSIOp>(ops.apply<arith::MaxSIOp>(mean, least), most);
  return arith::TruncIOp::create(b, b.getI32Type(), mean);
}

/// Divides `upper * 2^32 + lower` by `count`, as in a long division with two
/// digits.
static Value emitMeanOf64Bits(IRBuilder &b, Type element, Value upper,
                              Value lower, Value count) {
  BitOps ops{b};
  auto carry = [&](Value &high, Value &low) {
    high = arith::AddIOp::create(b, high,
                                 ops.apply<arith::ShRUIOp>(low, kHalfBits));
    low = ops.apply<arith::AndIOp>(low, kLowerHalf);
  };
  auto join = [&](Value high, Value low) -> Value {
    return arith::OrIOp::create(b, ops.apply<arith::ShLIOp>(high, kHalfBits),
                                low);
  };
  carry(upper, lower);
  // This division rounds down. So below zero, a half must not reach the next
  // multiple.
  Value isNegative = arith::ExtUIOp::create(
      b, b.getI64Type(), ops.compare(CmpIPredicate::slt, upper, 0));
  Value half =
      ops.apply<arith::ShRSIOp>(arith::SubIOp::create(b, count, isNegative), 1);
  Value high = arith::FloorDivSIOp::create(b, upper, count);
  Value rest =
      arith::SubIOp::create(b, upper, arith::MulIOp::create(b, high, count));
  Value low = arith::DivUIOp::create(
      b, arith::AddIOp::create(b, join(rest, lower), half), count);
  carry(high, low);

  auto [least, most] = getLimitsOfHalf(element);
  Value mean = join(high, low);
  bool isUnsigned = element.isUnsignedInteger();
  Value isBelow = ops.compare(CmpIPredicate::slt, high, least);
  mean = arith::SelectOp::create(
      b, isBelow, ops.constant(mean, isUnsigned ? 0 : INT64_MIN), mean);
  Value isAbove = ops.compare(CmpIPredicate::sgt, high, most);
  return arith::SelectOp::create(
      b, isAbove, ops.constant(mean, isUnsigned ? -1 : INT64_MAX), mean);
}

/// Emits a copy of the plain sum `core` that adds up the lower halves of the
/// elements.
static Value sumLowerHalves(IRBuilder &b, ReduceWindowOp core) {
  Operation *empty = b.clone(*core.getOutput().getDefiningOp());
  auto lower = cast<ReduceWindowOp>(b.clone(*core));
  lower.getOutsMutable().assign(empty->getResult(0));
  setPrologue(b, lower, [&](Value tap) {
    return BitOps{b}.apply<arith::AndIOp>(tap, kLowerHalf);
  });
  return lower.getResult(0);
}

void makeExactAverage(IRBuilder &b, ReduceWindowOp core,
                      const Average &average) {
  Type element = average.element, i64 = b.getI64Type();
  bool isUnsigned = element.isUnsignedInteger();
  if (element.isInteger(32)) {
    setPrologue(b, core, [&](Value tap) -> Value {
      if (isUnsigned)
        return arith::ExtUIOp::create(b, i64, tap);
      return arith::ExtSIOp::create(b, i64, tap);
    });
    setEpilogue(b, core, [&](Value sum, Value taps) {
      return emitMeanOf32Bits(b, element, sum, emitCount(b, average, taps));
    });
    return;
  }
  Value lowerSums = sumLowerHalves(b, core);
  setPrologue(b, core, [&](Value tap) {
    return isUnsigned ? BitOps{b}.apply<arith::ShRUIOp>(tap, kHalfBits)
                      : BitOps{b}.apply<arith::ShRSIOp>(tap, kHalfBits);
  });
  setEpilogue(b, core, [&](Value upper, Value taps) {
    SmallVector<Value> position;
    for (int64_t dim :
         llvm::seq(cast<ShapedType>(lowerSums.getType()).getRank()))
      position.push_back(PositionOp::create(b, dim));
    Value lower = tensor::ExtractOp::create(b, lowerSums, position);
    return emitMeanOf64Bits(b, element, upper, lower,
                            emitCount(b, average, taps));
  });
}

} // namespace mlir::pool
