// Expands the `arith` ops that LLVM cannot take. Upstream's `--arith-expand`
// lacks the 8-bit floats, and its `maximumf` and `minimumf` lose the sign of
// zero.

#include "pool/Conversion/Passes.h"

#include "Support/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_EXPANDARITHPASS
#include "pool/Conversion/Passes.h.inc"

using arith::CmpIPredicate;

static bool isFloat8(Value value) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(getElementTypeOrSelf(value));
}

namespace {
/// Integer ops with a constant on the right.
struct BitOps {
  IRBuilder &b;

  Value constant(Value like, int64_t x) const {
    return createIntSplat(b, like.getType(), x);
  }
  template <typename OpT>
  Value apply(Value lhs, int64_t rhs) const {
    return OpT::create(b, lhs, constant(lhs, rhs));
  }
  Value compare(CmpIPredicate predicate, Value lhs, int64_t rhs) const {
    return arith::CmpIOp::create(b, predicate, lhs, constant(lhs, rhs));
  }
};
} // namespace

/// Goes through f16, of which f8E5M2 is the top half.
static Value extendToF32(IRBuilder &b, Value narrow) {
  BitOps ops{b};
  Value bits =
      arith::ExtSIOp::create(b, withElement(narrow.getType(), b.getI16Type()),
                             bitcast(b, narrow, b.getI8Type()));
  auto fromF16 = [&](Value half) {
    return castFloat(b, bitcast(b, half, b.getF16Type()), b.getF32Type());
  };
  if (isa<Float8E5M2Type>(getElementTypeOrSelf(narrow)))
    return fromF16(ops.apply<arith::ShLIOp>(bits, 8));

  // The exponent has one bit less, and so a bias that is 8 less.
  Value half =
      ops.apply<arith::AndIOp>(ops.apply<arith::ShLIOp>(bits, 7), 0xBF80);
  Value isNaN = ops.compare(CmpIPredicate::eq,
                            ops.apply<arith::AndIOp>(bits, 0x7F), 0x7F);
  Value wide = fromF16(
      arith::SelectOp::create(b, isNaN, ops.constant(half, 0x7E00), half));
  return arith::MulFOp::create(b, wide,
                               createFloatSplat(b, wide.getType(), 256));
}

/// Rounds to the nearest, ties to even. Overflow gives infinity, or else NaN.
static Value truncateFromF32(IRBuilder &b, Value wide, FloatType type) {
  BitOps ops{b};
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  int64_t dropped = 24 - type.getFPMantissaWidth();
  int64_t leastExponent = APFloat::semanticsMinExponent(semantics);
  auto powerOfTwo = [](int64_t exponent) { return (127 + exponent) << 23; };
  Value bits = bitcast(b, wide, b.getI32Type());
  Value magnitude = ops.apply<arith::AndIOp>(bits, 0x7FFFFFFF);

  // Adding just under half a step, and the last bit that stays, rounds to even.
  Value odd = ops.apply<arith::AndIOp>(
      ops.apply<arith::ShRUIOp>(magnitude, dropped), 1);
  Value rounded = ops.apply<arith::AddIOp>(
      arith::AddIOp::create(b, magnitude, odd),
      (int64_t(1) << (dropped - 1)) - 1 - powerOfTwo(leastExponent - 1));
  int64_t overflow =
      APFloat::getLargest(semantics).bitcastToAPInt().getSExtValue() + 1;
  Value normal = ops.apply<arith::MinUIOp>(
      ops.apply<arith::ShRUIOp>(rounded, dropped), overflow);

  // A float addition rounds, next to a number whose last bit is the least step.
  int64_t anchor = powerOfTwo(leastExponent + dropped);
  Value sum = arith::AddFOp::create(
      b, bitcast(b, magnitude, b.getF32Type()),
      bitcast(b, ops.constant(bits, anchor), b.getF32Type()));
  Value subnormal =
      ops.apply<arith::SubIOp>(bitcast(b, sum, b.getI32Type()), anchor);

  Value result = arith::SelectOp::create(
      b, ops.compare(CmpIPredicate::ult, magnitude, powerOfTwo(leastExponent)),
      subnormal, normal);
  result = arith::SelectOp::create(
      b, ops.compare(CmpIPredicate::ugt, magnitude, 0x7F800000),
      ops.constant(bits, 0x7F), result);
  Value sign =
      ops.apply<arith::AndIOp>(ops.apply<arith::ShRUIOp>(bits, 24), 0x80);
  Value byte =
      arith::TruncIOp::create(b, withElement(wide.getType(), b.getI8Type()),
                              arith::OrIOp::create(b, result, sign));
  return bitcast(b, byte, type);
}

namespace {
struct ExpandArith : impl::ExpandArithPassBase<ExpandArith> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
        return;
      IRBuilder b(op->getLoc(), op);
      Value source = op->getOperand(0);
      Value result = op->getResult(0);
      auto element = cast<FloatType>(getElementTypeOrSelf(result));
      if (isFloat8(source))
        result.replaceAllUsesWith(
            castFloat(b, extendToF32(b, source), element));
      else if (isFloat8(result))
        result.replaceAllUsesWith(
            truncateFromF32(b, castFloat(b, source, b.getF32Type()), element));
      else
        return;
      op->erase();
    });

    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    arith::populateExpandBFloat16Patterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pool
