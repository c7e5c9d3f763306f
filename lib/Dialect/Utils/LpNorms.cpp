#include "Dialect/Utils/LpNorms.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::pool {

/// The greatest whole exponent that is computed by repeated squaring.
static constexpr double kMaxSquaredExponent = 64;

Value emitPower(IRBuilder &b, Value base, double exponent) {
  if (exponent == 0)
    return createFloatSplat(b, base.getType(), 1);
  if (exponent < 0) {
    Value one = createFloatSplat(b, base.getType(), 1);
    return arith::DivFOp::create(b, one, emitPower(b, base, -exponent));
  }
  if (exponent == 1)
    return base;
  if (exponent == 0.5)
    return math::SqrtOp::create(b, base);
  // `math.powf` is the last resort, since it calls a library for each lane.
  if (exponent > kMaxSquaredExponent || exponent != std::floor(exponent))
    return math::PowFOp::create(b, base,
                                createFloatSplat(b, base.getType(), exponent));
  Value root = emitPower(b, base, std::floor(exponent / 2));
  Value square = arith::MulFOp::create(b, root, root);
  return std::fmod(exponent, 2) == 0 ? square
                                     : arith::MulFOp::create(b, square, base);
}

Type getPowerType(Type element, double p) {
  // Above squares, the powers of ordinary values can leave the range of f32.
  Builder b(element.getContext());
  return p > 2 || element.isF64() ? b.getF64Type() : b.getF32Type();
}

Value emitLpTerm(IRBuilder &b, Value x, double p) {
  return emitPower(b, math::AbsFOp::create(b, x), p);
}

/// Emits `test == 0 ? 0 : value`.
static Value unlessZero(IRBuilder &b, Value test, Value value) {
  Value zero = createFloatSplat(b, value.getType(), 0);
  Value isZero =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, test, zero);
  return arith::SelectOp::create(b, isZero, zero, value);
}

Value emitLpShare(IRBuilder &b, Value dy, Value sum, double p) {
  return unlessZero(
      b, sum, arith::DivFOp::create(b, dy, emitPower(b, sum, (p - 1) / p)));
}

Value emitLpGradient(IRBuilder &b, Value x, Value shares, double p) {
  Value product = arith::MulFOp::create(b, shares, emitLpTerm(b, x, p - 1));
  Value isNegative = arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, x,
                                           createFloatSplat(b, x.getType(), 0));
  Value result = arith::SelectOp::create(
      b, isNegative, arith::NegFOp::create(b, product), product);
  return unlessZero(b, x, unlessZero(b, shares, result));
}

} // namespace mlir::pool
