// Expands the `arith` ops that LLVM cannot take. Upstream's `--arith-expand`
// lacks the 8-bit floats, and its `maximumf` and `minimumf` lose the sign of
// zero.

#include "Codegen/Common/Passes.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_EXPANDARITHPASS
#include "Codegen/Common/Passes.h.inc"

using arith::CmpIPredicate;

static bool isFloat8(Value value) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(getElementTypeOrSelf(value));
}

/// CPUs convert f16, of which f8E5M2 is the top half.
static Value extendThroughF16(IRBuilder &b, Value narrow) {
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

namespace {
struct ExpandArith : impl::ExpandArithPassBase<ExpandArith> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
        return;
      // Upstream's lowering would leave these flags, as an attribute of
      // `arith`, on an LLVM op, which `mlir-runner` then cannot parse.
      op->removeAttr(
          cast<arith::ArithFastMathInterface>(op).getFastMathAttrName());
      IRBuilder b(op->getLoc(), op);
      Value source = op->getOperand(0);
      Value result = op->getResult(0);
      auto element = cast<FloatType>(getElementTypeOrSelf(result));
      if (isFloat8(source))
        result.replaceAllUsesWith(
            castFloat(b, extendThroughF16(b, source), element));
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
