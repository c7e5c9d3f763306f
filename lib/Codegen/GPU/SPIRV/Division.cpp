// A correctly rounded division of f32. Vulkan lets a driver's division be wrong
// by 2.5 units in the last place, and promises no fused multiply-add to correct
// it with. So the significands are divided as integers: the driver's quotient
// is the first estimate, and its exact integer remainder corrects it.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pool::shader {

/// The number of bits of an f32's significand that are stored, which are those
/// below its leading 1.
static constexpr int64_t kFractionBits = 23;
static constexpr int64_t kLeadingOne = 1 << kFractionBits;
static constexpr int64_t kExponentMask = 0xFF;
static constexpr int64_t kExponentBias = 127;
/// A normal number has a biased exponent from 1 to this.
static constexpr int64_t kGreatestExponent = 254;

/// The 24-bit significand of the normal f32 that has these `bits`.
static Value getSignificand(IRBuilder &b, Value bits) {
  BitOps ops{b};
  return ops.apply<arith::OrIOp>(
      ops.apply<arith::AndIOp>(bits, kLeadingOne - 1), kLeadingOne);
}

/// The biased exponent of the f32 that has these `bits`.
static Value getExponent(IRBuilder &b, Value bits) {
  BitOps ops{b};
  return ops.apply<arith::AndIOp>(
      ops.apply<arith::ShRUIOp>(bits, kFractionBits), kExponentMask);
}

static Bool isNormalExponent(IRBuilder &b, Value exponent) {
  BitOps ops{b};
  return {b, ops.compare(arith::CmpIPredicate::ult,
                         ops.apply<arith::SubIOp>(exponent, 1),
                         kGreatestExponent)};
}

/// The i32 1 if `lhs` and `rhs` are as `predicate` says, and otherwise 0.
static Value oneIf(IRBuilder &b, arith::CmpIPredicate predicate, Value lhs,
                   Value rhs) {
  return arith::ExtUIOp::create(b, b.getI32Type(),
                                arith::CmpIOp::create(b, predicate, lhs, rhs));
}

/// The integer nearest to `dividend * 2^23 / divisor`, which must be below
/// 2^24.
static Value divideSignificands(IRBuilder &b, Value dividend, Value divisor) {
  BitOps ops{b};
  Type f32 = b.getF32Type(), i32 = b.getI32Type();
  Value one = createFloatSplat(b, f32, 1);
  Value reciprocal = b.createOrFold<arith::DivFOp>(
      one, b.createOrFold<arith::SIToFPOp>(f32, divisor));
  // Roughly `integer * scale / divisor`.
  auto estimate = [&](Value integer, double scale) -> Value {
    Value factor = b.createOrFold<arith::MulFOp>(
        reciprocal, createFloatSplat(b, f32, scale));
    Value real = arith::SIToFPOp::create(b, f32, integer);
    return arith::FPToSIOp::create(b, i32,
                                   arith::MulFOp::create(b, real, factor));
  };
  // Both terms overflow 32 bits, but their difference is small, and so exact.
  auto getRemainder = [&](Value quotient) -> Value {
    Value scaled = ops.apply<arith::ShLIOp>(dividend, kFractionBits);
    Value multiple = arith::MulIOp::create(b, quotient, divisor);
    return arith::SubIOp::create(b, scaled, multiple);
  };
  Value quotient = estimate(dividend, kLeadingOne);
  quotient =
      arith::AddIOp::create(b, quotient, estimate(getRemainder(quotient), 1));

  // The quotient is now off by at most 1, and is moved if its remainder is over
  // half the divisor. There are no ties to break: the quotient of two floats
  // never lies halfway between two others.
  Value twice = ops.apply<arith::ShLIOp>(getRemainder(quotient), 1);
  Value negated =
      b.createOrFold<arith::SubIOp>(ops.constant(divisor, 0), divisor);
  quotient = arith::AddIOp::create(
      b, quotient, oneIf(b, arith::CmpIPredicate::sgt, twice, divisor));
  return arith::SubIOp::create(
      b, quotient, oneIf(b, arith::CmpIPredicate::sgt, negated, twice));
}

static Value createExactDivision(IRBuilder &b, Value dividend, Value divisor) {
  BitOps ops{b};
  Value top = bitcast(b, dividend, b.getI32Type());
  Value bottom = bitcast(b, divisor, b.getI32Type());

  // If the dividend has the smaller significand, it is doubled and its exponent
  // lowered, so that the quotient of the significands is from 1 to 2.
  Value topSignificand = getSignificand(b, top);
  Value bottomSignificand = getSignificand(b, bottom);
  Value doublings =
      oneIf(b, arith::CmpIPredicate::slt, topSignificand, bottomSignificand);
  Value significand =
      divideSignificands(b, arith::ShLIOp::create(b, topSignificand, doublings),
                         bottomSignificand);

  Value topExponent = getExponent(b, top);
  Bool areNormal = isNormalExponent(b, topExponent);
  Value exponent = arith::SubIOp::create(b, topExponent, doublings);
  Value bottomExponent = getExponent(b, bottom);
  areNormal = areNormal & isNormalExponent(b, bottomExponent);
  exponent = ops.apply<arith::AddIOp>(
      arith::SubIOp::create(b, exponent, bottomExponent), kExponentBias);
  areNormal = areNormal & isNormalExponent(b, exponent);

  Value exponentBits = ops.apply<arith::ShLIOp>(exponent, kFractionBits);
  Value fraction = ops.apply<arith::SubIOp>(significand, kLeadingOne);
  Value magnitude = arith::AddIOp::create(b, exponentBits, fraction);
  Value sign = ops.apply<arith::AndIOp>(arith::XOrIOp::create(b, top, bottom),
                                        INT32_MIN);
  Value exact =
      bitcast(b, arith::OrIOp::create(b, magnitude, sign), b.getF32Type());
  // Zeros, subnormals, infinities and NaN are left to the driver.
  Value ofDriver = arith::DivFOp::create(b, dividend, divisor);
  return arith::SelectOp::create(b, areNormal.get(b), exact, ofDriver);
}

static LogicalResult expandFloatDivision(arith::DivFOp op,
                                         PatternRewriter &rewriter) {
  if (!op.getType().isF32())
    return rewriter.notifyMatchFailure(op, "only a scalar f32 is corrected");
  IRBuilder b(op.getLoc(), rewriter);

  // Multiplying by the reciprocal of a power of two is already exact.
  APFloat divisor(0.0F), reciprocal(0.0F);
  if (matchPattern(op.getRhs(), m_ConstantFloat(&divisor)) &&
      divisor.getExactInverse(&reciprocal)) {
    Value factor =
        createFloatSplat(b, op.getType(), reciprocal.convertToDouble());
    rewriter.replaceOpWithNewOp<arith::MulFOp>(op, op.getLhs(), factor);
    return success();
  }
  rewriter.replaceOp(op, createExactDivision(b, op.getLhs(), op.getRhs()));
  return success();
}

void populateFloatDivisionPatterns(RewritePatternSet &patterns) {
  patterns.add(expandFloatDivision);
}

} // namespace mlir::pool::shader
