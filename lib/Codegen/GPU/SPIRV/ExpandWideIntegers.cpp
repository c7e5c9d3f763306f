// Runs i64 arithmetic, which indices and TOSA's rounding need, on devices that
// lack it. Upstream can emulate an i64 with two words. The patterns here first
// remove the ops that it cannot emulate, or emulates wrongly.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/WideIntEmulationConverter.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool::shader {

using arith::CmpIPredicate;

static LogicalResult matchI64(Operation *op, PatternRewriter &rewriter) {
  if (!op->getResult(0).getType().isInteger(64))
    return rewriter.notifyMatchFailure(op, "the result is not an i64");
  return success();
}

/// Counts the leading zeros of an i64 in its two words. Every target needs
/// this, since the GLSL instruction behind `math.ctlz` takes only 32 bits.
static LogicalResult expandLeadingZeros(math::CountLeadingZerosOp op,
                                        PatternRewriter &rewriter) {
  if (failed(matchI64(op, rewriter)))
    return failure();
  IRBuilder b(op.getLoc(), rewriter);
  BitOps ops{b};
  Value x = op.getOperand();
  Value low = arith::TruncIOp::create(b, b.getI32Type(), x);
  Value high = arith::TruncIOp::create(b, b.getI32Type(),
                                       ops.apply<arith::ShRUIOp>(x, 32));
  Value highIsZero = ops.compare(CmpIPredicate::eq, high, 0);
  Value throughLow =
      ops.apply<arith::AddIOp>(math::CountLeadingZerosOp::create(b, low), 32);
  Value inHigh = math::CountLeadingZerosOp::create(b, high);
  Value count = arith::SelectOp::create(b, highIsZero, throughLow, inHigh);
  rewriter.replaceOpWithNewOp<arith::ExtUIOp>(op, op.getType(), count);
  return success();
}

namespace {
struct QuotientAndRemainder {
  Value quotient, remainder;
};
} // namespace

/// Divides two unsigned i64 by long division, one bit in each iteration. One
/// value holds both the dividend and the quotient: as the dividend's bits are
/// shifted out into the remainder, the quotient's are shifted in.
static QuotientAndRemainder divideUnsigned(IRBuilder &b, Value dividend,
                                           Value divisor) {
  BitOps ops{b};
  auto divideOneBit = [&](Int, ValueRange carried) -> Values {
    Value bits = carried[0], remainder = carried[1];
    Value doubled = ops.apply<arith::ShLIOp>(remainder, 1);
    Value nextBit = ops.apply<arith::ShRUIOp>(bits, 63);
    Value rest = arith::OrIOp::create(b, doubled, nextBit);
    // A remainder that overflows when it is doubled exceeds any divisor.
    Value overflows = ops.compare(CmpIPredicate::slt, remainder, 0);
    Value reaches = arith::CmpIOp::create(b, CmpIPredicate::uge, rest, divisor);
    Value fits = arith::OrIOp::create(b, overflows, reaches);
    bits = ops.apply<arith::ShLIOp>(bits, 1);
    return {arith::SelectOp::create(b, fits, ops.apply<arith::OrIOp>(bits, 1),
                                    bits),
            arith::SelectOp::create(
                b, fits, arith::SubIOp::create(b, rest, divisor), rest)};
  };
  Values results =
      accumulate(b, {0, 64}, /*step=*/1, {dividend, ops.constant(dividend, 0)},
                 divideOneBit);
  return {results[0], results[1]};
}

/// Expands `arith.divui` or `arith.remui`.
template <typename DivisionOp>
static LogicalResult expandUnsignedDivision(DivisionOp op,
                                            PatternRewriter &rewriter) {
  if (failed(matchI64(op, rewriter)))
    return failure();
  IRBuilder b(op.getLoc(), rewriter);
  auto [quotient, remainder] = divideUnsigned(b, op.getLhs(), op.getRhs());
  rewriter.replaceOp(
      op, std::is_same_v<DivisionOp, arith::DivUIOp> ? quotient : remainder);
  return success();
}

/// `-x` if `sign` is negative, and otherwise `x`.
static Value negateIfNegative(IRBuilder &b, Value x, Value sign) {
  BitOps ops{b};
  Value isNegative = ops.compare(CmpIPredicate::slt, sign, 0);
  Value negated = arith::SubIOp::create(b, ops.constant(x, 0), x);
  return arith::SelectOp::create(b, isNegative, negated, x);
}

/// Divides the magnitudes, and negates the quotient if the signs differ.
static LogicalResult expandSignedDivision(arith::DivSIOp op,
                                          PatternRewriter &rewriter) {
  if (failed(matchI64(op, rewriter)))
    return failure();
  IRBuilder b(op.getLoc(), rewriter);
  Value lhs = op.getLhs(), rhs = op.getRhs();
  Value dividend = negateIfNegative(b, lhs, lhs);
  Value divisor = negateIfNegative(b, rhs, rhs);
  Value quotient = divideUnsigned(b, dividend, divisor).quotient;
  Value sign = arith::XOrIOp::create(b, lhs, rhs);
  rewriter.replaceOp(op, negateIfNegative(b, quotient, sign));
  return success();
}

/// Selects the unshifted value for a shift by 0. Upstream's emulation shifts
/// the bits that cross between the words by 32 minus the amount, and a shift of
/// a word by 32 is undefined.
template <typename ShiftOp>
static LogicalResult guardShiftByZero(ShiftOp op, PatternRewriter &rewriter) {
  if (failed(matchI64(op, rewriter)))
    return failure();
  if (matchPattern(op.getRhs(), m_NonZero()))
    return rewriter.notifyMatchFailure(op, "the amount is a nonzero constant");
  IRBuilder b(op.getLoc(), rewriter);
  Value shifted = b.clone(*op)->getResult(0);
  Value isZero = BitOps{b}.compare(CmpIPredicate::eq, op.getRhs(), 0);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, isZero, op.getLhs(),
                                               shifted);
  return success();
}

/// Turns each i64 into a vector of two i32, with upstream's patterns.
static LogicalResult emulateWithWords(Operation *root) {
  arith::WideIntEmulationConverter converter(/*widestIntSupported=*/32);
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  RewritePatternSet patterns(root->getContext());
  arith::populateArithWideIntEmulationPatterns(converter, patterns);
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  return applyPartialConversion(root, target, std::move(patterns));
}

LogicalResult expandWideIntegers(Operation *root, const GpuTarget &target) {
  RewritePatternSet patterns(root->getContext());
  patterns.add(expandLeadingZeros);
  if (!target.hasInt64)
    patterns.add(expandUnsignedDivision<arith::DivUIOp>)
        .add(expandUnsignedDivision<arith::RemUIOp>)
        .add(expandSignedDivision)
        .add(guardShiftByZero<arith::ShLIOp>)
        .add(guardShiftByZero<arith::ShRUIOp>);
  walkAndApplyPatterns(root, std::move(patterns));
  return target.hasInt64 ? success() : emulateWithWords(root);
}

} // namespace mlir::pool::shader
