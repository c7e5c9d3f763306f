// Indices and TOSA's rounding need 64-bit integers, which many devices lack.
// Upstream emulates all their ops but divisions and a count of zeros.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/WideIntEmulationConverter.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::pool::shader {

using arith::CmpIPredicate;

static Value countLeadingZeros(IRBuilder &b, Value x) {
  BitOps ops{b};
  Value low = arith::TruncIOp::create(b, b.getI32Type(), x);
  Value high = arith::TruncIOp::create(b, b.getI32Type(),
                                       ops.apply<arith::ShRUIOp>(x, 32));
  Value count = arith::SelectOp::create(
      b, ops.compare(CmpIPredicate::eq, high, 0),
      ops.apply<arith::AddIOp>(math::CountLeadingZerosOp::create(b, low), 32),
      math::CountLeadingZerosOp::create(b, high));
  return arith::ExtUIOp::create(b, x.getType(), count);
}

/// Long division. The dividend's bits move into the rest, and the quotient's
/// take their place. Returns the quotient and the rest.
static Values divideUnsigned(IRBuilder &b, Value dividend, Value divisor) {
  BitOps ops{b};
  return accumulate(
      b, {0, 64}, 1, {dividend, ops.constant(dividend, 0)},
      [&](Int, ValueRange state) -> Values {
        Value rest =
            arith::OrIOp::create(b, ops.apply<arith::ShLIOp>(state[1], 1),
                                 ops.apply<arith::ShRUIOp>(state[0], 63));
        Value fits = arith::OrIOp::create(
            b, ops.compare(CmpIPredicate::slt, state[1], 0),
            arith::CmpIOp::create(b, CmpIPredicate::uge, rest, divisor));
        Value bits = ops.apply<arith::ShLIOp>(state[0], 1);
        return {arith::SelectOp::create(b, fits,
                                        ops.apply<arith::OrIOp>(bits, 1), bits),
                arith::SelectOp::create(
                    b, fits, arith::SubIOp::create(b, rest, divisor), rest)};
      });
}

static Value expandDivision(IRBuilder &b, Operation *op) {
  BitOps ops{b};
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  if (isa<arith::DivUIOp, arith::RemUIOp>(op))
    return divideUnsigned(b, dividend, divisor)[isa<arith::RemUIOp>(op)];

  auto negateLike = [&](Value x, Value sign) -> Value {
    return arith::SelectOp::create(
        b, ops.compare(CmpIPredicate::slt, sign, 0),
        arith::SubIOp::create(b, ops.constant(x, 0), x), x);
  };
  Values magnitudes = divideUnsigned(b, negateLike(dividend, dividend),
                                     negateLike(divisor, divisor));
  return negateLike(magnitudes[0], arith::XOrIOp::create(b, dividend, divisor));
}

/// To shift by 0, upstream moves the bits that cross between the two words by
/// 32 places, which is undefined.
static void guardShiftByZero(Operation *op) {
  Value result = op->getResult(0), amount = op->getOperand(1);
  if (!result.getType().isInteger(64) || matchPattern(amount, m_NonZero()))
    return;
  IRBuilder b(op->getLoc(), op->getNextNode());
  auto guarded = arith::SelectOp::create(
      b, BitOps{b}.compare(CmpIPredicate::eq, amount, 0), op->getOperand(0),
      result);
  result.replaceAllUsesExcept(guarded, guarded);
}

LogicalResult expandWideIntegers(Operation *root, const GpuTarget &target) {
  root->walk([&](Operation *op) {
    bool isCount = isa<math::CountLeadingZerosOp>(op);
    bool isDivision = isa<arith::DivUIOp, arith::RemUIOp, arith::DivSIOp>(op);
    if (!(isCount || (isDivision && !target.hasInt64)) ||
        !op->getResult(0).getType().isInteger(64))
      return;
    IRBuilder b(op->getLoc(), op);
    op->getResult(0).replaceAllUsesWith(
        isCount ? countLeadingZeros(b, op->getOperand(0))
                : expandDivision(b, op));
    op->erase();
  });
  if (target.hasInt64)
    return success();

  root->walk([](Operation *op) {
    if (isa<arith::ShLIOp, arith::ShRUIOp>(op))
      guardShiftByZero(op);
  });
  arith::WideIntEmulationConverter converter(32);
  ConversionTarget legal(*root->getContext());
  legal.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  RewritePatternSet patterns(root->getContext());
  arith::populateArithWideIntEmulationPatterns(converter, patterns);
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       legal);
  return applyPartialConversion(root, legal, std::move(patterns));
}

} // namespace mlir::pool::shader
