#include "Dialect/Utils/LpNorms.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::pool {

/// The greatest whole exponent that is computed by repeated squaring.
static constexpr double kMaxSquaredExponent = 64;

Value LpNorm::emitPower(Value base, double exponent) const {
  if (exponent == 0)
    return createFloatSplat(b, base.getType(), 1);
  if (exponent < 0) {
    Value one = createFloatSplat(b, base.getType(), 1);
    return arith::DivFOp::create(b, one, emitPower(base, -exponent));
  }
  if (exponent == 1)
    return base;
  if (exponent == 0.5)
    return math::SqrtOp::create(b, base);
  // The powers of narrower floats are f64 only for its range. `afn` tells the
  // back end that the precision of f32 is enough.
  if (exponent > kMaxSquaredExponent || exponent != std::floor(exponent))
    return math::PowFOp::create(b, base,
                                createFloatSplat(b, base.getType(), exponent),
                                element.isF64() ? arith::FastMathFlags::none
                                                : arith::FastMathFlags::afn);
  Value root = emitPower(base, std::floor(exponent / 2));
  Value square = arith::MulFOp::create(b, root, root);
  return std::fmod(exponent, 2) == 0 ? square
                                     : arith::MulFOp::create(b, square, base);
}

Type getPowerType(Type element, double p) {
  // Above squares, the powers of ordinary values can leave the range of f32.
  Builder b(element.getContext());
  return p > 2 || element.isF64() ? b.getF64Type() : b.getF32Type();
}

Value LpNorm::emitRoot(Value sum) const { return emitPower(sum, 1 / p); }

Value LpNorm::emitTerm(Value x) const {
  return emitPower(math::AbsFOp::create(b, x), p);
}

/// Emits `test == 0 ? 0 : value`.
static Value unlessZero(IRBuilder &b, Value test, Value value) {
  Value zero = createFloatSplat(b, value.getType(), 0);
  Value isZero =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, test, zero);
  return arith::SelectOp::create(b, isZero, zero, value);
}

Value LpNorm::emitShare(Value dy, Value sum) const {
  return unlessZero(b, sum,
                    arith::DivFOp::create(b, dy, emitPower(sum, (p - 1) / p)));
}

Value LpNorm::emitGradient(Value x, Value shares) const {
  Value product = arith::MulFOp::create(
      b, shares, emitPower(math::AbsFOp::create(b, x), p - 1));
  Value isNegative = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x,
                                           createFloatSplat(b, x.getType(), 0));
  Value result = arith::SelectOp::create(
      b, isNegative, arith::NegFOp::create(b, product), product);
  return unlessZero(b, x, unlessZero(b, shares, result));
}

} // namespace mlir::pool
