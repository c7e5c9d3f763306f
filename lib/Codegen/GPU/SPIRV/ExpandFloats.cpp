// Compares and converts floats with integer ops on their bits. A driver may
// flush subnormals, assume that there is no NaN, and take either zero for the
// greater, but it has no such freedom with integers.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::shader {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

/// Replaces a float maximum or minimum by the `IntegerOp` of integers that sort
/// like the floats. NaN sorts last if it must win a maximum or lose a minimum,
/// and first otherwise.
template <typename FloatOp, typename IntegerOp>
static LogicalResult expandExtremum(FloatOp op, PatternRewriter &rewriter) {
  constexpr bool nansOnTop =
      llvm::is_one_of<FloatOp, arith::MaximumFOp, arith::MinNumFOp>::value;
  IRBuilder b(op.getLoc(), rewriter);
  Value lhs = toOrderedBits(b, op.getLhs(), nansOnTop);
  Value rhs = toOrderedBits(b, op.getRhs(), nansOnTop);
  Value winner = IntegerOp::create(b, lhs, rhs);
  rewriter.replaceOp(op, fromOrderedBits(b, winner, op.getType(), nansOnTop));
  return success();
}

/// The signed comparison that agrees with `predicate` where there is no NaN.
/// There is none for the predicates that then have a constant result.
static std::optional<CmpIPredicate>
getIntegerPredicate(CmpFPredicate predicate) {
  switch (predicate) {
  case CmpFPredicate::OEQ:
  case CmpFPredicate::UEQ:
    return CmpIPredicate::eq;
  case CmpFPredicate::ONE:
  case CmpFPredicate::UNE:
    return CmpIPredicate::ne;
  case CmpFPredicate::OLT:
  case CmpFPredicate::ULT:
    return CmpIPredicate::slt;
  case CmpFPredicate::OLE:
  case CmpFPredicate::ULE:
    return CmpIPredicate::sle;
  case CmpFPredicate::OGT:
  case CmpFPredicate::UGT:
    return CmpIPredicate::sgt;
  case CmpFPredicate::OGE:
  case CmpFPredicate::UGE:
    return CmpIPredicate::sge;
  default:
    return std::nullopt;
  }
}

/// Maps the float `real` to an integer that compares like it, in which both
/// zeros are 0. Makes `isOrdered` false if `real` is NaN.
static Value toComparableInteger(IRBuilder &b, Value real, Bool &isOrdered) {
  BitOps ops{b};
  auto type = cast<FloatType>(real.getType());
  int64_t infinity =
      APFloat::getInf(type.getFloatSemantics()).bitcastToAPInt().getSExtValue();
  Value bits = bitcast(b, real, b.getIntegerType(type.getWidth()));
  Value magnitude =
      ops.apply<arith::AndIOp>(bits, llvm::maxIntN(type.getWidth()));
  isOrdered =
      isOrdered & Bool(b, ops.compare(CmpIPredicate::sle, magnitude, infinity));
  Value isNegative = ops.compare(CmpIPredicate::slt, bits, 0);
  Value negated = arith::SubIOp::create(b, ops.constant(bits, 0), magnitude);
  return arith::SelectOp::create(b, isNegative, negated, magnitude);
}

static LogicalResult expandComparison(arith::CmpFOp op,
                                      PatternRewriter &rewriter) {
  IRBuilder b(op.getLoc(), rewriter);
  Bool isOrdered = true;
  Value lhs = toComparableInteger(b, op.getLhs(), isOrdered);
  Value rhs = toComparableInteger(b, op.getRhs(), isOrdered);
  auto evaluate = [&](double x, double y) -> Bool {
    return arith::applyCmpPredicate(op.getPredicate(), APFloat(x), APFloat(y));
  };
  Bool ifOrdered = evaluate(0, 0), ifNaN = evaluate(NAN, NAN);
  if (auto predicate = getIntegerPredicate(op.getPredicate()))
    ifOrdered = {b, arith::CmpIOp::create(b, *predicate, lhs, rhs)};
  Value operands[] = {isOrdered.get(b), ifOrdered.get(b), ifNaN.get(b)};
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, operands[0], operands[1],
                                               operands[2]);
  return success();
}

static bool isNarrowFloat(Type type) {
  return type.getIntOrFloatBitWidth() < 32;
}

/// Converts from or to a narrow float by way of f32.
template <typename CastOp>
static LogicalResult expandNarrowCast(CastOp op, PatternRewriter &rewriter) {
  Type from = op.getIn().getType(), to = op.getType();
  if (!isNarrowFloat(from) && !isNarrowFloat(to))
    return rewriter.notifyMatchFailure(op, "both types have 32 bits or more");
  IRBuilder b(op.getLoc(), rewriter);
  Value single = isNarrowFloat(from) ? extendToF32(b, op.getIn())
                                     : castFloat(b, op.getIn(), b.getF32Type());
  rewriter.replaceOp(op, isNarrowFloat(to)
                             ? truncateFromF32(b, single, cast<FloatType>(to))
                             : castFloat(b, single, to));
  return success();
}

void populateFloatsAsBitsPatterns(RewritePatternSet &patterns) {
  patterns.add(expandExtremum<arith::MaximumFOp, arith::MaxSIOp>)
      .add(expandExtremum<arith::MaxNumFOp, arith::MaxSIOp>)
      .add(expandExtremum<arith::MinimumFOp, arith::MinSIOp>)
      .add(expandExtremum<arith::MinNumFOp, arith::MinSIOp>)
      .add(expandComparison)
      .add(expandNarrowCast<arith::ExtFOp>)
      .add(expandNarrowCast<arith::TruncFOp>);
}

} // namespace mlir::pool::shader
