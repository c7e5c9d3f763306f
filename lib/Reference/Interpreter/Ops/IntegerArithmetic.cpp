#include "Reference/Interpreter/Ops/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::interpreter {

namespace APIntOps = llvm::APIntOps;
using Bits = const APInt &;

template <typename Function>
static BitFunction onBits(Function function) {
  return [=](ArrayRef<Scalar> x) -> std::optional<APInt> {
    if constexpr (std::is_invocable_v<Function, Bits>)
      return function(x[0].bits);
    else
      return function(x[0].bits, x[1].bits);
  };
}

static BitFunction onUnsignedDivision(APInt (*divide)(Bits, Bits)) {
  return onBits([=](Bits a, Bits b) {
    return b.isZero() ? std::nullopt : std::optional(divide(a, b));
  });
}

static BitFunction onSignedDivision(APInt (*divide)(Bits, Bits)) {
  return onBits([=](Bits a, Bits b) {
    bool overflows = a.isMinSignedValue() && b.isAllOnes();
    return b.isZero() || overflows ? std::nullopt : std::optional(divide(a, b));
  });
}

static BitFunction getDivision(Operation *op) {
  if (isa<arith::DivUIOp, index::DivUOp>(op))
    return onUnsignedDivision([](Bits a, Bits b) { return a.udiv(b); });
  if (isa<arith::RemUIOp, index::RemUOp>(op))
    return onUnsignedDivision([](Bits a, Bits b) { return a.urem(b); });
  if (isa<arith::CeilDivUIOp, index::CeilDivUOp>(op))
    return onUnsignedDivision([](Bits a, Bits b) {
      return APIntOps::RoundingUDiv(a, b, APInt::Rounding::UP);
    });
  if (isa<arith::DivSIOp, index::DivSOp>(op))
    return onSignedDivision([](Bits a, Bits b) { return a.sdiv(b); });
  if (isa<arith::RemSIOp, index::RemSOp>(op))
    return onSignedDivision([](Bits a, Bits b) { return a.srem(b); });
  if (isa<arith::CeilDivSIOp, index::CeilDivSOp>(op))
    return onSignedDivision([](Bits a, Bits b) {
      return APIntOps::RoundingSDiv(a, b, APInt::Rounding::UP);
    });
  if (isa<arith::FloorDivSIOp, index::FloorDivSOp>(op))
    return onSignedDivision([](Bits a, Bits b) {
      return APIntOps::RoundingSDiv(a, b, APInt::Rounding::DOWN);
    });
  return nullptr;
}

static std::optional<APInt> raiseInteger(Bits base, Bits exponent) {
  if (exponent.isNegative() && base.isZero())
    return std::nullopt;
  if (exponent.isNegative() && !base.abs().isOne())
    return APInt::getZero(base.getBitWidth());
  APInt power(base.getBitWidth(), 1);
  for (unsigned bit : llvm::reverse(llvm::seq(exponent.getActiveBits())))
    power = exponent[bit] ? power * power * base : power * power;
  return power;
}

static BitFunction onComparison(arith::CmpIPredicate predicate) {
  return onBits([=](Bits a, Bits b) {
    return APInt(1, arith::applyCmpPredicate(predicate, a, b));
  });
}

BitFunction getIntegerFunction(OpResult result) {
  Operation *op = result.getOwner();
  unsigned width = getBitWidth(getElementTypeOrSelf(result));
  bool isFirst = result.getResultNumber() == 0;

  if (isa<arith::AddUIExtendedOp>(op) && !isFirst)
    return onBits([](Bits a, Bits b) { return APInt(1, (a + b).ult(a)); });
  if (isa<arith::MulSIExtendedOp>(op) && !isFirst)
    return onBits(APIntOps::mulhs);
  if (isa<arith::MulUIExtendedOp>(op) && !isFirst)
    return onBits(APIntOps::mulhu);
  if (isa<arith::AddIOp, arith::AddUIExtendedOp, index::AddOp>(op))
    return onBits(std::plus<>());
  if (isa<arith::SubIOp, index::SubOp>(op))
    return onBits(std::minus<>());
  if (isa<arith::MulIOp, arith::MulSIExtendedOp, arith::MulUIExtendedOp,
          index::MulOp>(op))
    return onBits(std::multiplies<>());
  if (isa<math::IPowIOp>(op))
    return onBits(raiseInteger);
  if (isa<math::AbsIOp>(op))
    return onBits([](Bits a) { return a.abs(); });

  if (isa<arith::MaxSIOp, index::MaxSOp>(op))
    return onBits(APIntOps::smax);
  if (isa<arith::MinSIOp, index::MinSOp>(op))
    return onBits(APIntOps::smin);
  if (isa<arith::MaxUIOp, index::MaxUOp>(op))
    return onBits(APIntOps::umax);
  if (isa<arith::MinUIOp, index::MinUOp>(op))
    return onBits(APIntOps::umin);
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return onComparison(comparison.getPredicate());
  if (auto comparison = dyn_cast<index::CmpOp>(op))
    return onComparison(
        *arith::symbolizeCmpIPredicate(stringifyEnum(comparison.getPred())));

  if (isa<arith::AndIOp, index::AndOp>(op))
    return onBits(std::bit_and<>());
  if (isa<arith::OrIOp, index::OrOp>(op))
    return onBits(std::bit_or<>());
  if (isa<arith::XOrIOp, index::XOrOp>(op))
    return onBits(std::bit_xor<>());
  if (isa<arith::ShLIOp, index::ShlOp>(op))
    return onBits([](Bits a, Bits b) { return a.shl(b); });
  if (isa<arith::ShRSIOp, index::ShrSOp>(op))
    return onBits([](Bits a, Bits b) { return a.ashr(b); });
  if (isa<arith::ShRUIOp, index::ShrUOp>(op))
    return onBits([](Bits a, Bits b) { return a.lshr(b); });
  if (isa<math::CountLeadingZerosOp>(op))
    return onBits([=](Bits a) { return APInt(width, a.countl_zero()); });
  if (isa<math::CountTrailingZerosOp>(op))
    return onBits([=](Bits a) { return APInt(width, a.countr_zero()); });
  if (isa<math::CtPopOp>(op))
    return onBits([=](Bits a) { return APInt(width, a.popcount()); });

  if (isa<arith::ExtSIOp, arith::IndexCastOp, index::CastSOp>(op))
    return onBits([=](Bits a) { return a.sextOrTrunc(width); });
  if (isa<arith::ExtUIOp, arith::TruncIOp, arith::IndexCastUIOp, index::CastUOp,
          arith::BitcastOp, tensor::BitcastOp>(op))
    return onBits([=](Bits a) { return a.zextOrTrunc(width); });
  // Upstream's lowerings of TOSA use `unrealized_conversion_cast` to convert
  // between unsigned and signless integers of one width, which keeps the bits.
  if (isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
      getElementTypeOrSelf(op->getOperand(0)).isInteger(width))
    return onBits([](Bits a) { return a; });
  return getDivision(op);
}

} // namespace mlir::pool::interpreter
