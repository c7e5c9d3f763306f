// Vulkan lets a float division be wrong by 2.5 units in the last place, and
// promises no fused multiply-add to correct it with. Integers give the exact
// remainder of the driver's quotient, and so the correctly rounded one.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pool::shader {

/// The bits of an f32's significand that are stored, below its leading 1.
static constexpr int64_t kFractionBits = 23;
static constexpr int64_t kLeadingOne = 1 << kFractionBits;
static constexpr int64_t kExponentBias = 127;
static constexpr int64_t kGreatestExponent = 254;

/// The integer nearest to `dividend * 2^23 / divisor`, which is below 2^24.
static Value divideSignificands(IRBuilder &b, Value dividend, Value divisor) {
  BitOps ops{b};
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  Value reciprocal = b.createOrFold<arith::DivFOp>(
      createFloatSplat(b, f32, 1),
      b.createOrFold<arith::SIToFPOp>(f32, divisor));
  auto estimate = [&](Value integer, double scale) -> Value {
    Value factor = b.createOrFold<arith::MulFOp>(
        reciprocal, createFloatSplat(b, f32, scale));
    return arith::FPToSIOp::create(
        b, i32,
        arith::MulFOp::create(b, arith::SIToFPOp::create(b, f32, integer),
                              factor));
  };
  // Both terms wrap around, but their difference is small.
  auto getRemainder = [&](Value quotient) -> Value {
    return arith::SubIOp::create(
        b, ops.apply<arith::ShLIOp>(dividend, kFractionBits),
        arith::MulIOp::create(b, quotient, divisor));
  };
  Value quotient = estimate(dividend, kLeadingOne);
  quotient =
      arith::AddIOp::create(b, quotient, estimate(getRemainder(quotient), 1));

  // That is within 1. No quotient of two floats lies halfway between two more.
  Value twice = ops.apply<arith::ShLIOp>(getRemainder(quotient), 1);
  auto exceeds = [&](Value lhs, Value rhs) -> Value {
    return arith::ExtUIOp::create(
        b, i32, arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, lhs, rhs));
  };
  Value negated =
      b.createOrFold<arith::SubIOp>(ops.constant(divisor, 0), divisor);
  return arith::SubIOp::create(
      b, arith::AddIOp::create(b, quotient, exceeds(twice, divisor)),
      exceeds(negated, twice));
}

Value createDivision(IRBuilder &b, Value dividend, Value divisor) {
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  APFloat constant(0.0F);
  if (APFloat inverse(0.0F);
      matchPattern(divisor, m_ConstantFloat(&constant)) &&
      constant.getExactInverse(&inverse))
    return arith::MulFOp::create(
        b, dividend, createFloatSplat(b, f32, inverse.convertToDouble()));

  BitOps ops{b};
  Bool areNormal = true;
  auto requireNormal = [&](Value exponent) {
    areNormal =
        areNormal & Bool(b, ops.compare(arith::CmpIPredicate::ult,
                                        ops.apply<arith::SubIOp>(exponent, 1),
                                        kGreatestExponent));
    return exponent;
  };
  auto getExponent = [&](Value bits) {
    return requireNormal(ops.apply<arith::AndIOp>(
        ops.apply<arith::ShRUIOp>(bits, kFractionBits), 0xFF));
  };
  auto getSignificand = [&](Value bits) {
    return ops.apply<arith::OrIOp>(
        ops.apply<arith::AndIOp>(bits, kLeadingOne - 1), kLeadingOne);
  };
  Value top = bitcast(b, dividend, i32), bottom = bitcast(b, divisor, i32);

  // A smaller significand is doubled, so that the quotient is from 1 to 2.
  Value doubles = arith::ExtUIOp::create(
      b, i32,
      arith::CmpIOp::create(b, arith::CmpIPredicate::slt, getSignificand(top),
                            getSignificand(bottom)));
  Value significand = divideSignificands(
      b, arith::ShLIOp::create(b, getSignificand(top), doubles),
      getSignificand(bottom));
  Value topExponent = arith::SubIOp::create(b, getExponent(top), doubles);
  Value exponent = requireNormal(ops.apply<arith::AddIOp>(
      arith::SubIOp::create(b, topExponent, getExponent(bottom)),
      kExponentBias));

  Value magnitude = arith::AddIOp::create(
      b, ops.apply<arith::ShLIOp>(exponent, kFractionBits),
      ops.apply<arith::SubIOp>(significand, kLeadingOne));
  Value sign = ops.apply<arith::AndIOp>(arith::XOrIOp::create(b, top, bottom),
                                        INT32_MIN);
  return arith::SelectOp::create(
      b, areNormal.get(b),
      bitcast(b, arith::OrIOp::create(b, magnitude, sign), f32),
      arith::DivFOp::create(b, dividend, divisor));
}

} // namespace mlir::pool::shader
