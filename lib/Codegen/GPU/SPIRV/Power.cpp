// Computes `math.powf` as `exp2(exponent * log2(base))`, with polynomials for
// both functions. GLSL's own `pow` has no f64 form, leaves a base of 0
// undefined, and promises only a few correct digits.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace mlir::pool::shader {

using arith::CmpFPredicate;

/// The degree at which both series reach the precision of each type.
static constexpr int kSeriesDegreeF32 = 7;
static constexpr int kSeriesDegreeF64 = 13;

namespace {
/// Emits a power of f32 or of f64.
class PowerEmitter {
public:
  PowerEmitter(IRBuilder &b, FloatType type)
      : b(b), ops{b}, type(type), integer(b.getIntegerType(type.getWidth())),
        fractionBits(type.getFPMantissaWidth() - 1),
        bias(APFloat::semanticsMaxExponent(type.getFloatSemantics())) {}

  Value power(Value base, Value exponent) const;

private:
  /// The logarithm of `x`, which must be a normal number above 0.
  Value log2(Value x) const;
  Value exp2(Value x) const;
  /// The sum of `coefficient(i) * x^i`, to the precision of the type.
  Value sumSeries(Value x, function_ref<double(int)> coefficient) const;
  /// `magnitude` to the power of `exponent`, for a magnitude of at least 0.
  Value powerOfMagnitude(Value magnitude, Value exponent) const;
  /// -1 to the power of `exponent`, which is NaN unless that is whole.
  Value powerOfMinusOne(Value exponent) const;

  Value constant(double x) const { return createFloatSplat(b, type, x); }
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
  FloatType type;
  /// The integer type of the same width.
  Type integer;
  int64_t fractionBits;
  /// The bias of the type's exponent.
  int64_t bias;
};
} // namespace

Value PowerEmitter::sumSeries(Value x,
                              function_ref<double(int)> coefficient) const {
  int degree = type.isF64() ? kSeriesDegreeF64 : kSeriesDegreeF32;
  Value sum = constant(coefficient(degree));
  for (int i : llvm::reverse(llvm::seq(degree))) {
    sum = multiply(sum, x);
    sum = add(sum, constant(coefficient(i)));
  }
  return sum;
}

Value PowerEmitter::log2(Value x) const {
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
  Value whole = arith::SIToFPOp::create(b, type, e);
  return add(whole, multiply(s, series));
}

Value PowerEmitter::exp2(Value x) const {
  // Beyond this limit the result is 0 or infinity anyway. Within it, half of x
  // is the exponent of a normal number.
  auto limit = static_cast<double>(2 * bias - 4);
  Value bounded = arith::MaximumFOp::create(b, x, constant(-limit));
  bounded = arith::MinimumFOp::create(b, bounded, constant(limit));

  // Taylor's series gives 2 to the power of the fraction, which is within 1/2.
  Value whole = floor(add(bounded, constant(0.5)));
  Value result = sumSeries(arith::SubFOp::create(b, bounded, whole), [](int i) {
    return std::pow(llvm::numbers::ln2, i) / std::tgamma(i + 1);
  });

  // 2 to the power of the whole part may not be a normal number, so multiply by
  // two factors that are. Each is built by writing its exponent bits.
  Value e = arith::FPToSIOp::create(b, integer, whole);
  Value firstHalf = ops.apply<arith::ShRSIOp>(e, 1);
  Value secondHalf = arith::SubIOp::create(b, e, firstHalf);
  for (Value half : {firstHalf, secondHalf}) {
    Value bits = ops.apply<arith::ShLIOp>(ops.apply<arith::AddIOp>(half, bias),
                                          fractionBits);
    result = multiply(result, bitcast(b, bits, type));
  }
  return result;
}

Value PowerEmitter::powerOfMagnitude(Value magnitude, Value exponent) const {
  // Infinity and NaN are their own logarithms.
  Value isFinite = compare(CmpFPredicate::OLT, magnitude, INFINITY);
  Value logarithm = select(isFinite, log2(magnitude), magnitude);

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

static LogicalResult expandPower(math::PowFOp op, PatternRewriter &rewriter) {
  if (!op.getType().isF32() && !op.getType().isF64())
    return rewriter.notifyMatchFailure(op, "the type is not f32 or f64");
  IRBuilder b(op.getLoc(), rewriter);
  PowerEmitter emitter(b, cast<FloatType>(op.getType()));
  rewriter.replaceOp(op, emitter.power(op.getLhs(), op.getRhs()));
  return success();
}

void populatePowerPatterns(RewritePatternSet &patterns) {
  patterns.add(expandPower);
}

} // namespace mlir::pool::shader
