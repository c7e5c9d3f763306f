#include "Dialect/Utils/FloatBits.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

using arith::CmpIPredicate;

Value BitOps::constant(Value like, int64_t x) const {
  return createIntSplat(b, like.getType(), x);
}

/// The bits of infinity, or of the largest number in a type that has no
/// infinity. Any greater magnitude is a NaN.
static int64_t getGreatestBits(FloatType type) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  return APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue() +
         APFloat::semanticsHasInf(semantics);
}

/// Inverts all bits but the sign of each negative float. Compared as signed
/// integers, the results are then in the order of the floats.
static Value flipNegatives(IRBuilder &b, Value bits) {
  BitOps ops{b};
  unsigned width = getElementTypeOrSelf(bits).getIntOrFloatBitWidth();
  Value sign = ops.apply<arith::ShRSIOp>(bits, width - 1);
  return b.createOrFold<arith::XOrIOp>(
      bits, ops.apply<arith::AndIOp>(sign, llvm::maxIntN(width)));
}

/// After `flipNegatives`, the negative NaNs are the least integers and the
/// positive NaNs the greatest. Adding this number makes one of those groups
/// wrap around and join the other.
static int64_t getRotation(FloatType type, bool nansOnTop) {
  int64_t nansPerSign = llvm::maxIntN(type.getWidth()) - getGreatestBits(type);
  return nansOnTop ? -nansPerSign : nansPerSign;
}

Value orderBits(IRBuilder &b, Value bits, FloatType type, bool nansOnTop) {
  return BitOps{b}.apply<arith::AddIOp>(flipNegatives(b, bits),
                                        getRotation(type, nansOnTop));
}

Value toOrderedBits(IRBuilder &b, Value floats, bool nansOnTop) {
  auto type = cast<FloatType>(getElementTypeOrSelf(floats));
  return orderBits(b, bitcast(b, floats, b.getIntegerType(type.getWidth())),
                   type, nansOnTop);
}

Value fromOrderedBits(IRBuilder &b, Value bits, Type floatType,
                      bool nansOnTop) {
  int64_t rotation = getRotation(cast<FloatType>(floatType), nansOnTop);
  return bitcast(
      b, flipNegatives(b, BitOps{b}.apply<arith::SubIOp>(bits, rotation)),
      floatType);
}

static constexpr int64_t kF32Infinity = 0x7F800000;

/// The bits of the f32 `2^exponent`.
static int64_t powerOfTwo(int64_t exponent) { return (127 + exponent) << 23; }

Value truncateFromF32(IRBuilder &b, Value wide, FloatType type) {
  BitOps ops{b};
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  int64_t dropped = 24 - type.getFPMantissaWidth();
  int64_t leastExponent = APFloat::semanticsMinExponent(semantics);
  Value bits = bitcast(b, wide, b.getI32Type());
  Value magnitude = ops.apply<arith::AndIOp>(bits, INT32_MAX);

  // Round to the nearest, ties to even: add just under half of the last place
  // that is kept, and 1 more if that place is odd. The same addition changes
  // the exponent's bias to that of `type`.
  Value odd = ops.apply<arith::AndIOp>(
      ops.apply<arith::ShRUIOp>(magnitude, dropped), 1);
  Value rounded = ops.apply<arith::AddIOp>(
      arith::AddIOp::create(b, magnitude, odd),
      (int64_t(1) << (dropped - 1)) - 1 - powerOfTwo(leastExponent - 1));
  int64_t overflow =
      APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue() + 1;
  Value result = ops.apply<arith::MinUIOp>(
      ops.apply<arith::ShRUIOp>(rounded, dropped), overflow);

  if (!type.isBF16()) {
    // A subnormal result is rounded by the hardware. `anchor` is a float whose
    // last place is worth the least subnormal of `type`, so adding the
    // magnitude to it leaves the result in the low bits of the sum.
    int64_t anchor = powerOfTwo(leastExponent + dropped);
    Value absolute = bitcast(b, magnitude, b.getF32Type());
    Value sum = arith::AddFOp::create(
        b, absolute, bitcast(b, ops.constant(bits, anchor), b.getF32Type()));
    Value subnormal =
        ops.apply<arith::SubIOp>(bitcast(b, sum, b.getI32Type()), anchor);
    result = arith::SelectOp::create(
        b,
        ops.compare(CmpIPredicate::ult, magnitude, powerOfTwo(leastExponent)),
        subnormal, result);
  }
  unsigned width = type.getWidth();
  Value isNaN = ops.compare(CmpIPredicate::ugt, magnitude, kF32Infinity);
  result = arith::SelectOp::create(
      b, isNaN, ops.constant(bits, llvm::maxIntN(width)), result);
  Value sign =
      ops.apply<arith::ShLIOp>(ops.apply<arith::ShRUIOp>(bits, 31), width - 1);
  Value narrow = arith::TruncIOp::create(
      b, withElement(wide.getType(), b.getIntegerType(width)),
      arith::OrIOp::create(b, result, sign));
  return bitcast(b, narrow, type);
}

Value extendToF32(IRBuilder &b, Value narrow) {
  BitOps ops{b};
  auto type = cast<FloatType>(getElementTypeOrSelf(narrow));
  Type f32 = withElement(narrow.getType(), b.getF32Type());
  Value bits = arith::ExtSIOp::create(
      b, withElement(f32, b.getI32Type()),
      bitcast(b, narrow, b.getIntegerType(type.getWidth())));
  int64_t dropped = 24 - type.getFPMantissaWidth();
  if (type.isBF16())
    return bitcast(b, ops.apply<arith::ShLIOp>(bits, dropped), b.getF32Type());

  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  int64_t leastExponent = APFloat::semanticsMinExponent(semantics);
  Value magnitude =
      ops.apply<arith::AndIOp>(bits, llvm::maxIntN(type.getWidth()));
  Value shifted = ops.apply<arith::ShLIOp>(magnitude, dropped);
  // A subnormal is its bits, as an integer, times the least subnormal.
  Value count = arith::SIToFPOp::create(b, f32, magnitude);
  Value subnormal = arith::MulFOp::create(
      b, count,
      createFloatSplat(b, f32, std::ldexp(1, leastExponent + dropped - 23)));
  Value subnormalBits = bitcast(b, subnormal, b.getI32Type());
  // Any other number needs only the bias of its exponent changed.
  Value normalBits =
      ops.apply<arith::AddIOp>(shifted, powerOfTwo(leastExponent - 1));
  Value result = arith::SelectOp::create(
      b, ops.compare(CmpIPredicate::ult, shifted, 1 << 23), subnormalBits,
      normalBits);
  int64_t largest =
      APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue();
  Value isNotFinite = ops.compare(CmpIPredicate::ugt, magnitude, largest);
  result = arith::SelectOp::create(
      b, isNotFinite, ops.apply<arith::OrIOp>(shifted, kF32Infinity), result);
  return bitcast(b,
                 arith::OrIOp::create(
                     b, result, ops.apply<arith::AndIOp>(bits, INT32_MIN)),
                 b.getF32Type());
}

} // namespace mlir::pool
