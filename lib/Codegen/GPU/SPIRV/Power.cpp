// GLSL's `pow` lacks f64, leaves a base of 0 undefined, and promises few
// digits.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::pool::shader {
namespace {

/// Arithmetic on f32 or on f64.
class Reals {
public:
  Reals(IRBuilder &b, Type type)
      : b(b), ops{b}, type(cast<FloatType>(type)),
        integer(b.getIntegerType(this->type.getWidth())),
        fractionBits(this->type.getFPMantissaWidth() - 1),
        bias(APFloat::semanticsMaxExponent(this->type.getFloatSemantics())) {}

  /// For a normal number above 0.
  Value log2(Value x) const;
  Value exp2(Value x) const;

  Value constant(double x) const { return createFloatSplat(b, type, x); }
  Value compare(arith::CmpFPredicate predicate, Value x, double y) const {
    return arith::CmpFOp::create(b, predicate, x, constant(y));
  }
  Value multiply(Value x, Value y) const {
    return arith::MulFOp::create(b, x, y);
  }
  Value add(Value x, Value y) const { return arith::AddFOp::create(b, x, y); }
  Value floor(Value x) const { return math::FloorOp::create(b, x); }

private:
  /// The sum of `coefficient(i) * x^i`, to the precision of the type.
  Value sumSeries(Value x, function_ref<double(int)> coefficient) const;

  IRBuilder &b;
  BitOps ops;
  FloatType type;
  Type integer;
  int64_t fractionBits;
  int64_t bias;
};

} // namespace

Value Reals::sumSeries(Value x, function_ref<double(int)> coefficient) const {
  int last = type.isF64() ? 13 : 7;
  Value sum = constant(coefficient(last));
  for (int i : llvm::reverse(llvm::seq(last)))
    sum = add(multiply(sum, x), constant(coefficient(i)));
  return sum;
}

Value Reals::log2(Value x) const {
  // x = m * 2^e with m between the roots of 1/2 and of 2.
  Value bits = bitcast(b, x, integer);
  Value root = bitcast(b, constant(1 / llvm::numbers::sqrt2), integer);
  Value e = ops.apply<arith::ShRSIOp>(arith::SubIOp::create(b, bits, root),
                                      fractionBits);
  Value m = bitcast(
      b,
      arith::SubIOp::create(b, bits, ops.apply<arith::ShLIOp>(e, fractionBits)),
      type);
  // ln(m) = 2 atanh(s)
  Value s = arith::DivFOp::create(b, add(m, constant(-1)), add(m, constant(1)));
  Value series = sumSeries(multiply(s, s), [](int i) {
    return 2 * llvm::numbers::log2e / (2 * i + 1);
  });
  return add(arith::SIToFPOp::create(b, type, e), multiply(s, series));
}

Value Reals::exp2(Value x) const {
  auto limit = static_cast<double>(2 * bias - 4);
  Value bounded = arith::MinimumFOp::create(
      b, arith::MaximumFOp::create(b, x, constant(-limit)), constant(limit));
  Value whole = floor(add(bounded, constant(0.5)));
  Value result = sumSeries(arith::SubFOp::create(b, bounded, whole), [](int i) {
    return std::pow(llvm::numbers::ln2, i) / std::tgamma(i + 1);
  });
  // In two halves, each of which is a normal number.
  Value e = arith::FPToSIOp::create(b, integer, whole);
  Value half = ops.apply<arith::ShRSIOp>(e, 1);
  for (Value part : {half, Value(arith::SubIOp::create(b, e, half))})
    result = multiply(
        result, bitcast(b,
                        ops.apply<arith::ShLIOp>(
                            ops.apply<arith::AddIOp>(part, bias), fractionBits),
                        type));
  return result;
}

Value createPower(IRBuilder &b, Value base, Value exponent) {
  using arith::CmpFPredicate;
  Reals reals(b, base.getType());
  auto select = [&](Value condition, Value x, Value y) -> Value {
    return arith::SelectOp::create(b, condition, x, y);
  };
  Value size = math::AbsFOp::create(b, base);
  Value logarithm = select(reals.compare(CmpFPredicate::OLT, size, INFINITY),
                           reals.log2(size), size);
  // A zero is ordinary data, so it must not depend on arithmetic with
  // infinities.
  Value ofZero =
      select(reals.compare(CmpFPredicate::OGT, exponent, 0), reals.constant(0),
             select(reals.compare(CmpFPredicate::OLT, exponent, 0),
                    reals.constant(INFINITY), exponent));
  Value power = select(reals.compare(CmpFPredicate::OEQ, size, 0), ofZero,
                       reals.exp2(reals.multiply(logarithm, exponent)));

  // A negative base needs a whole exponent, and an odd one keeps its sign.
  Value half = reals.multiply(exponent, reals.constant(0.5));
  Value parity = arith::SubFOp::create(b, half, reals.floor(half));
  Value sign =
      select(reals.compare(CmpFPredicate::OEQ, parity, 0), reals.constant(1),
             select(reals.compare(CmpFPredicate::OEQ, parity, 0.5),
                    reals.constant(-1), reals.constant(NAN)));
  power = select(reals.compare(CmpFPredicate::OLT, base, 0),
                 reals.multiply(power, sign), power);
  return select(reals.compare(CmpFPredicate::OEQ, exponent, 0),
                reals.constant(1), power);
}

} // namespace mlir::pool::shader
