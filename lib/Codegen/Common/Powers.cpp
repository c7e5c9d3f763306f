#include "Codegen/Common/Powers.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace mlir::pool {

using arith::CmpFPredicate;

/// The degrees at which the series reach the precision of each type.
static constexpr int kLogDegreeF32 = 4, kExpDegreeF32 = 7;
static constexpr int kLogDegreeF64 = 10, kExpDegreeF64 = 13;

namespace {
/// Emits a power of f32 or of f64, on scalars or vectors.
class PowerEmitter {
public:
  PowerEmitter(IRBuilder &b, Type shaped)
      : b(b), ops{b}, shaped(shaped),
        type(cast<FloatType>(getElementTypeOrSelf(shaped))),
        integer(b.getIntegerType(type.getWidth())),
        fractionBits(type.getFPMantissaWidth() - 1),
        bias(APFloat::semanticsMaxExponent(type.getFloatSemantics())) {}

  Value power(Value base, Value exponent) const;
  /// For an `exponent` that is positive, and no whole number. It has the
  /// precision of this emitter's type, and the range of the type `result`. The
  /// error does not grow with the logarithm of the result.
  Value fractionalPower(Value base, double exponent, Type result) const;

private:
  /// Writes the normal number `x > 0` as `m * 2^e`, with `m` between sqrt(1/2)
  /// and sqrt(2). Returns `m`, and `e` as an i32.
  std::pair<Value, Value> split(Value x) const;
  /// The same for any finite `x > 0`.
  std::pair<Value, Value> splitMaybeSubnormal(Value x) const;
  /// `x * 2^e`, for an i32 `e` of at most `getExponentLimit()` in magnitude.
  Value scale(Value x, Value e) const;
  /// Beyond this exponent, a power of 2 is 0 or infinity. Within it, half of
  /// the exponent is that of a normal number.
  double getExponentLimit() const { return static_cast<double>(2 * bias - 4); }
  /// For an `m` from `split`.
  Value log2NearOne(Value m) const;
  /// For an `x` of at most 1/2 in magnitude.
  Value exp2NearZero(Value x) const;
  Value exp2(Value x) const;
  Value bound(Value x, double limit) const;
  /// The sum of `coefficient(i) * x^i`, up to `degree`.
  Value sumSeries(Value x, int degree,
                  function_ref<double(int)> coefficient) const;
  /// `magnitude` to the power of `exponent`, for a magnitude of at least 0.
  Value powerOfMagnitude(Value magnitude, Value exponent) const;
  /// -1 to the power of `exponent`, which is NaN unless that is whole.
  Value powerOfMinusOne(Value exponent) const;

  Value constant(double x) const { return createFloatSplat(b, shaped, x); }
  Value compare(CmpFPredicate predicate, Value x, double y) const {
    return arith::CmpFOp::create(b, predicate, x, constant(y));
  }
  Value select(Value condition, Value ifTrue, Value ifFalse) const {
    return arith::SelectOp::create(b, condition, ifTrue, ifFalse);
  }
  Value multiply(Value x, Value y) const {
    return arith::MulFOp::create(b, x, y);
  }
  Value add(Value x, Value y) const { return arith::AddFOp::create(b, x, y); }
  /// `x * y + z`, in one instruction where the target has it.
  Value multiplyAdd(Value x, double y, Value z) const {
    return multiplyAdd(x, constant(y), z);
  }
  Value multiplyAdd(Value x, Value y, Value z) const {
    auto flags = arith::FastMathFlags::contract;
    return arith::AddFOp::create(b, arith::MulFOp::create(b, x, y, flags), z,
                                 flags);
  }
  Value floor(Value x) const { return math::FloorOp::create(b, x); }
  Value toFloat(Value x) const { return arith::SIToFPOp::create(b, shaped, x); }
  /// Few CPUs convert vectors of i64.
  Type getExponentType() const { return withElement(shaped, b.getI32Type()); }
  Value toExponent(Value x) const {
    return arith::FPToSIOp::create(b, getExponentType(), x);
  }

  IRBuilder &b;
  BitOps ops;
  Type shaped;
  FloatType type;
  /// The integer type of the same width.
  Type integer;
  int64_t fractionBits;
  /// The bias of the type's exponent.
  int64_t bias;
};
} // namespace

Value PowerEmitter::sumSeries(Value x, int degree,
                              function_ref<double(int)> coefficient) const {
  Value sum = constant(coefficient(degree));
  for (int i : llvm::reverse(llvm::seq(degree)))
    sum = multiplyAdd(sum, x, constant(coefficient(i)));
  return sum;
}

std::pair<Value, Value> PowerEmitter::split(Value x) const {
  Value bits = bitcast(b, x, integer);
  Value least = bitcast(b, constant(1 / llvm::numbers::sqrt2), integer);
  Value e = ops.apply<arith::ShRSIOp>(arith::SubIOp::create(b, bits, least),
                                      fractionBits);
  Value exponentBits = ops.apply<arith::ShLIOp>(e, fractionBits);
  Value m = bitcast(b, arith::SubIOp::create(b, bits, exponentBits), type);
  return {m,
          type.isF32() ? e : arith::TruncIOp::create(b, getExponentType(), e)};
}

std::pair<Value, Value> PowerEmitter::splitMaybeSubnormal(Value x) const {
  Value isTiny =
      compare(CmpFPredicate::OLT, x, std::ldexp(1, static_cast<int>(1 - bias)));
  Value scaled =
      multiply(x, constant(std::ldexp(1, static_cast<int>(fractionBits))));
  auto [m, e] = split(select(isTiny, scaled, x));
  return {m, select(isTiny, ops.apply<arith::SubIOp>(e, fractionBits), e)};
}

Value PowerEmitter::scale(Value x, Value e) const {
  // 2^e may not be a normal number, so multiply by two factors that are. Each
  // is built by writing its exponent bits.
  Value firstHalf = ops.apply<arith::ShRSIOp>(e, 1);
  Value secondHalf = arith::SubIOp::create(b, e, firstHalf);
  for (Value half : {firstHalf, secondHalf}) {
    Value biased = ops.apply<arith::AddIOp>(half, bias);
    if (!type.isF32())
      biased = arith::ExtUIOp::create(b, withElement(shaped, integer), biased);
    Value bits = ops.apply<arith::ShLIOp>(biased, fractionBits);
    x = multiply(x, bitcast(b, bits, type));
  }
  return x;
}

Value PowerEmitter::log2NearOne(Value m) const {
  // With s = (m - 1) / (m + 1), ln(m) is 2 * (s + s^3/3 + s^5/5 + ...).
  Value below = add(m, constant(-1));
  Value above = add(m, constant(1));
  Value s = arith::DivFOp::create(b, below, above);
  Value series =
      sumSeries(multiply(s, s), type.isF32() ? kLogDegreeF32 : kLogDegreeF64,
                [](int i) { return 2 * llvm::numbers::log2e / (2 * i + 1); });
  return multiply(s, series);
}

Value PowerEmitter::exp2NearZero(Value x) const {
  return sumSeries(x, type.isF32() ? kExpDegreeF32 : kExpDegreeF64, [](int i) {
    return std::pow(llvm::numbers::ln2, i) / std::tgamma(i + 1);
  });
}

Value PowerEmitter::bound(Value x, double limit) const {
  Value isLow = compare(CmpFPredicate::OLT, x, -limit);
  x = select(isLow, constant(-limit), x);
  Value isHigh = compare(CmpFPredicate::OGT, x, limit);
  return select(isHigh, constant(limit), x);
}

Value PowerEmitter::exp2(Value x) const {
  Value bounded = bound(x, getExponentLimit());
  Value whole = floor(add(bounded, constant(0.5)));
  Value nearOne = exp2NearZero(arith::SubFOp::create(b, bounded, whole));
  return scale(nearOne, toExponent(whole));
}

Value PowerEmitter::powerOfMagnitude(Value magnitude, Value exponent) const {
  // Infinity and NaN are their own logarithms.
  Value isFinite = compare(CmpFPredicate::OLT, magnitude, INFINITY);
  auto [m, e] = split(magnitude);
  Value fraction = log2NearOne(m);
  Value logarithm = select(isFinite, add(toFloat(e), fraction), magnitude);

  // A base of 0 is common in real data. Its result is selected, since a driver
  // may not compute reliably with a logarithm of minus infinity.
  Value isPositive = compare(CmpFPredicate::OGT, exponent, 0);
  Value isNegative = compare(CmpFPredicate::OLT, exponent, 0);
  Value ofZero = select(isNegative, constant(INFINITY), exponent);
  ofZero = select(isPositive, constant(0), ofZero);
  Value isZero = compare(CmpFPredicate::OEQ, magnitude, 0);
  return select(isZero, ofZero, exp2(multiply(logarithm, exponent)));
}

Value PowerEmitter::powerOfMinusOne(Value exponent) const {
  Value half = multiply(exponent, constant(0.5));
  Value fraction = arith::SubFOp::create(b, half, floor(half));
  Value isEven = compare(CmpFPredicate::OEQ, fraction, 0);
  Value isOdd = compare(CmpFPredicate::OEQ, fraction, 0.5);
  Value minusOne = constant(-1);
  Value unlessEven = select(isOdd, minusOne, constant(NAN));
  return select(isEven, constant(1), unlessEven);
}

Value PowerEmitter::power(Value base, Value exponent) const {
  Value result = powerOfMagnitude(math::AbsFOp::create(b, base), exponent);
  Value sign = powerOfMinusOne(exponent);
  Value isNegative = compare(CmpFPredicate::OLT, base, 0);
  result = select(isNegative, multiply(result, sign), result);
  // Anything to the power of 0 is 1, even NaN.
  Value isExponentZero = compare(CmpFPredicate::OEQ, exponent, 0);
  return select(isExponentZero, constant(1), result);
}

Value PowerEmitter::fractionalPower(Value base, double exponent,
                                    Type result) const {
  PowerEmitter from(b, base.getType()), to(b, result);
  Value magnitude = math::AbsFOp::create(b, base);
  auto [m, e] = from.splitMaybeSubnormal(magnitude);
  Value whole = toFloat(e);
  Value fraction = log2NearOne(castFloat(b, m, type));

  // `whole` has at most 11 bits, so its product with the exponent's leading
  // bits is exact.
  int shift = static_cast<int>(fractionBits) - 12 - std::ilogb(exponent);
  double leading = std::ldexp(std::round(std::ldexp(exponent, shift)), -shift);
  Value large = multiply(whole, constant(leading));
  Value small = multiply(whole, constant(exponent - leading));
  small = multiplyAdd(fraction, exponent, small);
  Value rounded = add(large, small);
  rounded = floor(add(rounded, constant(0.5)));
  Value rest = add(arith::SubFOp::create(b, large, rounded), small);
  Value nearOne = castFloat(b, exp2NearZero(rest), to.type);
  Value power =
      to.scale(nearOne, toExponent(bound(rounded, to.getExponentLimit())));

  Value isNegative = from.compare(CmpFPredicate::OLT, base, 0);
  power = select(isNegative, to.constant(NAN), power);
  // Zero, infinity and NaN are their own powers.
  Value isPositive = from.compare(CmpFPredicate::OGT, magnitude, 0);
  Value isOrdinary = arith::AndIOp::create(
      b, isPositive, from.compare(CmpFPredicate::OLT, magnitude, INFINITY));
  return select(isOrdinary, power, castFloat(b, magnitude, to.type));
}

/// `base`, or the same numbers as f32 if `base` is the magnitude of those.
static Value narrowMagnitude(IRBuilder &b, Value base) {
  auto magnitude = base.getDefiningOp<math::AbsFOp>();
  auto widened = magnitude
                     ? magnitude.getOperand().getDefiningOp<arith::ExtFOp>()
                     : nullptr;
  if (!widened || !getElementTypeOrSelf(widened.getIn()).isF32())
    return base;
  return math::AbsFOp::create(b, widened.getIn());
}

void expandFractionalPower(RewriterBase &rewriter, math::PowFOp op) {
  // The error grows with the exponent, as the power's condition number does.
  constexpr double kGreatestExponent = 16, kGreatestApproximateExponent = 8;
  constexpr double kLeastExponent = 0x1p-20;
  Type element = getElementTypeOrSelf(op.getType());
  APFloat constant(0.0);
  if ((!element.isF32() && !element.isF64()) ||
      !matchPattern(op.getRhs(), m_ConstantFloat(&constant)))
    return;
  double exponent = constant.convertToDouble();
  if (constant.isInteger() ||
      !(exponent > kLeastExponent && exponent < kGreatestExponent))
    return;
  IRBuilder b = getBuilderBefore(rewriter, op);
  bool usesF32 = isApproximate(op) && exponent < kGreatestApproximateExponent;
  PowerEmitter emitter(
      b, withElement(op.getType(), usesF32 ? b.getF32Type() : b.getF64Type()));
  Type result =
      usesF32 ? op.getType() : withElement(op.getType(), b.getF64Type());
  Value power = emitter.fractionalPower(narrowMagnitude(b, op.getLhs()),
                                        exponent, result);
  rewriter.replaceOp(op, castFloat(b, power, element));
}

static LogicalResult expandPower(math::PowFOp op, PatternRewriter &rewriter) {
  if (!op.getType().isF32() && !op.getType().isF64())
    return rewriter.notifyMatchFailure(op, "the type is not f32 or f64");
  IRBuilder b(op.getLoc(), rewriter);
  PowerEmitter emitter(b, op.getType());
  rewriter.replaceOp(op, emitter.power(op.getLhs(), op.getRhs()));
  return success();
}

void populatePowerPatterns(RewritePatternSet &patterns) {
  patterns.add(expandPower);
}

} // namespace mlir::pool
