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

/// The degree at which both series reach the precision of each type.
static constexpr int kSeriesDegreeF32 = 7;
static constexpr int kSeriesDegreeF64 = 13;

namespace {
/// Emits a power of f32 or of f64, on scalars or vectors.
class PowerEmitter {
public:
  PowerEmitter(IRBuilder &b, Type shaped, int degree)
      : b(b), ops{b}, shaped(shaped),
        type(cast<FloatType>(getElementTypeOrSelf(shaped))),
        integer(b.getIntegerType(type.getWidth())),
        fractionBits(type.getFPMantissaWidth() - 1),
        bias(APFloat::semanticsMaxExponent(type.getFloatSemantics())),
        degree(degree) {}

  Value power(Value base, Value exponent) const;
  /// For an `exponent` that is positive, and no whole number. The error does
  /// not grow with the logarithm of the result.
  Value fractionalPower(Value base, double exponent) const;

private:
  /// The logarithm of `x`, which must be a normal number above 0, as a whole
  /// number and a fraction of at most 1/2.
  std::pair<Value, Value> log2(Value x) const;
  Value exp2(Value x) const;
  /// The same for the sum of a whole number and a fraction of at most 1/2.
  Value exp2(Value whole, Value fraction) const;
  /// Clamps an exponent to where its power is 0 or infinity anyway.
  Value bound(Value exponent) const;
  /// The sum of `coefficient(i) * x^i`, to the precision of the type.
  Value sumSeries(Value x, function_ref<double(int)> coefficient) const;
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
  Value floor(Value x) const { return math::FloorOp::create(b, x); }

  IRBuilder &b;
  BitOps ops;
  Type shaped;
  FloatType type;
  /// The integer type of the same width.
  Type integer;
  int64_t fractionBits;
  /// The bias of the type's exponent.
  int64_t bias;
  /// That of both series.
  int degree;
};
} // namespace

Value PowerEmitter::sumSeries(Value x,
                              function_ref<double(int)> coefficient) const {
  Value sum = constant(coefficient(degree));
  for (int i : llvm::reverse(llvm::seq(degree))) {
    sum = multiply(sum, x);
    sum = add(sum, constant(coefficient(i)));
  }
  return sum;
}

std::pair<Value, Value> PowerEmitter::log2(Value x) const {
  // Write x as m * 2^e, with m between sqrt(1/2) and sqrt(2).
  Value bits = bitcast(b, x, integer);
  Value least = bitcast(b, constant(1 / llvm::numbers::sqrt2), integer);
  Value e = ops.apply<arith::ShRSIOp>(arith::SubIOp::create(b, bits, least),
                                      fractionBits);
  Value exponentBits = ops.apply<arith::ShLIOp>(e, fractionBits);
  Value m = bitcast(b, arith::SubIOp::create(b, bits, exponentBits), type);

  // With s = (m - 1) / (m + 1), ln(m) is 2 * (s + s^3/3 + s^5/5 + ...).
  Value below = add(m, constant(-1));
  Value above = add(m, constant(1));
  Value s = arith::DivFOp::create(b, below, above);
  Value series = sumSeries(multiply(s, s), [](int i) {
    return 2 * llvm::numbers::log2e / (2 * i + 1);
  });
  // Few CPUs convert vectors of i64.
  Value narrow =
      type.isF32()
          ? e
          : arith::TruncIOp::create(b, withElement(shaped, b.getI32Type()), e);
  Value whole = arith::SIToFPOp::create(b, shaped, narrow);
  return {whole, multiply(s, series)};
}

Value PowerEmitter::bound(Value exponent) const {
  // Within this limit, half of it is the exponent of a normal number.
  auto limit = static_cast<double>(2 * bias - 4);
  Value isLow = compare(CmpFPredicate::OLT, exponent, -limit);
  exponent = select(isLow, constant(-limit), exponent);
  Value isHigh = compare(CmpFPredicate::OGT, exponent, limit);
  return select(isHigh, constant(limit), exponent);
}

Value PowerEmitter::exp2(Value x) const {
  Value bounded = bound(x);
  Value whole = floor(add(bounded, constant(0.5)));
  return exp2(whole, arith::SubFOp::create(b, bounded, whole));
}

Value PowerEmitter::exp2(Value whole, Value fraction) const {
  Value result = sumSeries(fraction, [](int i) {
    return std::pow(llvm::numbers::ln2, i) / std::tgamma(i + 1);
  });

  // 2 to the power of the whole part may not be a normal number, so multiply by
  // two factors that are. Each is built by writing its exponent bits.
  Value e =
      arith::FPToSIOp::create(b, withElement(shaped, b.getI32Type()), whole);
  Value firstHalf = ops.apply<arith::ShRSIOp>(e, 1);
  Value secondHalf = arith::SubIOp::create(b, e, firstHalf);
  for (Value half : {firstHalf, secondHalf}) {
    Value biased = ops.apply<arith::AddIOp>(half, bias);
    if (!type.isF32())
      biased = arith::ExtUIOp::create(b, withElement(shaped, integer), biased);
    Value bits = ops.apply<arith::ShLIOp>(biased, fractionBits);
    result = multiply(result, bitcast(b, bits, type));
  }
  return result;
}

Value PowerEmitter::powerOfMagnitude(Value magnitude, Value exponent) const {
  // Infinity and NaN are their own logarithms.
  Value isFinite = compare(CmpFPredicate::OLT, magnitude, INFINITY);
  auto [whole, fraction] = log2(magnitude);
  Value logarithm = select(isFinite, add(whole, fraction), magnitude);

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

Value PowerEmitter::fractionalPower(Value base, double exponent) const {
  // A subnormal is scaled to a normal number first.
  Value magnitude = math::AbsFOp::create(b, base);
  Value isTiny = compare(CmpFPredicate::OLT, magnitude,
                         std::ldexp(1, static_cast<int>(1 - bias)));
  Value scaled = multiply(
      magnitude, constant(std::ldexp(1, static_cast<int>(fractionBits))));
  auto [whole, fraction] = log2(select(isTiny, scaled, magnitude));
  whole = select(
      isTiny, add(whole, constant(-static_cast<double>(fractionBits))), whole);

  // The leading bits of the exponent times the whole logarithm are exact.
  double leading = static_cast<float>(exponent);
  Value large = multiply(whole, constant(leading));
  Value small = multiply(whole, constant(exponent - leading));
  small = add(small, multiply(fraction, constant(exponent)));
  Value rounded = add(large, small);
  rounded = floor(add(rounded, constant(0.5)));
  Value rest = add(arith::SubFOp::create(b, large, rounded), small);
  Value result = exp2(bound(rounded), rest);

  Value isNegative = compare(CmpFPredicate::OLT, base, 0);
  result = select(isNegative, constant(NAN), result);
  // Zero, infinity and NaN are their own powers.
  Value isPositive = compare(CmpFPredicate::OGT, magnitude, 0);
  Value isOrdinary = arith::AndIOp::create(
      b, isPositive, compare(CmpFPredicate::OLT, magnitude, INFINITY));
  return select(isOrdinary, result, magnitude);
}

/// Whether `value` is the magnitude of a float of fewer bits.
static bool isWidenedMagnitude(Value value) {
  auto magnitude = value.getDefiningOp<math::AbsFOp>();
  return magnitude && magnitude.getOperand().getDefiningOp<arith::ExtFOp>();
}

void expandFractionalPower(RewriterBase &rewriter, math::PowFOp op) {
  // The error grows with the exponent, as the power's condition number does.
  constexpr double kGreatestExponent = 16;
  // At this degree, the series have 8 bits more than an f32.
  constexpr int kSeriesDegreeForF32 = 8;
  Type element = getElementTypeOrSelf(op.getType());
  APFloat constant(0.0);
  if ((!element.isF32() && !element.isF64()) ||
      !matchPattern(op.getRhs(), m_ConstantFloat(&constant)))
    return;
  double exponent = constant.convertToDouble();
  if (constant.isInteger() || !(exponent > 0 && exponent < kGreatestExponent))
    return;
  IRBuilder b = getBuilderBefore(rewriter, op);
  bool isNarrow = element.isF32() || isWidenedMagnitude(op.getLhs());
  Value base = castFloat(b, op.getLhs(), b.getF64Type());
  Value power = PowerEmitter(b, base.getType(),
                             isNarrow ? kSeriesDegreeForF32 : kSeriesDegreeF64)
                    .fractionalPower(base, exponent);
  rewriter.replaceOp(op, castFloat(b, power, element));
}

static LogicalResult expandPower(math::PowFOp op, PatternRewriter &rewriter) {
  if (!op.getType().isF32() && !op.getType().isF64())
    return rewriter.notifyMatchFailure(op, "the type is not f32 or f64");
  IRBuilder b(op.getLoc(), rewriter);
  PowerEmitter emitter(b, op.getType(),
                       op.getType().isF64() ? kSeriesDegreeF64
                                            : kSeriesDegreeF32);
  rewriter.replaceOp(op, emitter.power(op.getLhs(), op.getRhs()));
  return success();
}

void populatePowerPatterns(RewritePatternSet &patterns) {
  patterns.add(expandPower);
}

} // namespace mlir::pool
