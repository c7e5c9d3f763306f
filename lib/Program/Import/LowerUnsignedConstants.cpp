// Upstream lowers a `tosa.const` of unsigned integers to an `arith.constant` of
// that type, which does not verify from MLIR 23 on. This pass lowers such ops
// first.

#include "Program/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_LOWERUNSIGNEDCONSTANTSPASS
#include "Program/Passes.h.inc"

static LogicalResult castFromSignless(tosa::ConstOp op,
                                      PatternRewriter &rewriter) {
  auto values = dyn_cast<DenseIntElementsAttr>(op.getValues());
  if (!values || !op.getType().getElementType().isUnsignedInteger())
    return rewriter.notifyMatchFailure(op, "it has no dense, unsigned values");
  Type signless =
      rewriter.getIntegerType(op.getType().getElementTypeBitWidth());
  Value bits = arith::ConstantOp::create(rewriter, op.getLoc(),
                                         values.bitcast(signless));
  rewriter.replaceOpWithNewOp<tensor::BitcastOp>(op, op.getType(), bits);
  return success();
}

namespace {
struct LowerUnsignedConstants
    : impl::LowerUnsignedConstantsPassBase<LowerUnsignedConstants> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(castFromSignless);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pool
