// Upstream's `--canonicalize`, with one more pattern that keeps it from
// crashing. Its own pass cannot be given a pattern.

#include "Program/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CANONICALIZEPASS
#include "Program/Passes.h.inc"

/// Gives `op` an operand for each dimension that is dynamic in its type.
///
/// Upstream's pattern that merges a collapse into an expansion may leave a
/// static size on such a dimension. Its pattern for an expansion of a cast then
/// reads an operand for it, which does not exist. From MLIR 23 on, the op does
/// not verify either.
template <typename ExpandShapeOp>
static LogicalResult passDynamicSizesAsOperands(ExpandShapeOp op,
                                                PatternRewriter &rewriter) {
  if (op.getOutputShape().size() >= op.getResultType().getNumDynamicDims())
    return rewriter.notifyMatchFailure(op, "it has all its operands");
  SmallVector<Value> operands;
  for (auto [size, stated] :
       llvm::zip_equal(op.getMixedOutputShape(), op.getResultType().getShape()))
    if (ShapedType::isDynamic(stated))
      operands.push_back(
          getValueOrCreateConstantIndexOp(rewriter, op.getLoc(), size));
  rewriter.modifyOpInPlace(op, [&] {
    op.setStaticOutputShape(op.getResultType().getShape());
    op.getOutputShapeMutable().assign(operands);
  });
  return success();
}

namespace {
struct CanonicalizeSafely : impl::CanonicalizePassBase<CanonicalizeSafely> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    for (Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(all);
    for (RegisteredOperationName name : context->getRegisteredOperations())
      name.getCanonicalizationPatterns(all, context);
    // Upstream's patterns have a benefit of 1, so this is tried before them.
    all.add(passDynamicSizesAsOperands<tensor::ExpandShapeOp>, /*benefit=*/2);
    all.add(passDynamicSizesAsOperands<memref::ExpandShapeOp>, /*benefit=*/2);
    patterns = std::move(all);
    return success();
  }

  void runOnOperation() override {
    // As in upstream's pass, it is no error if the patterns do not converge.
    (void)applyPatternsGreedily(
        getOperation(), patterns,
        GreedyRewriteConfig()
            .setUseTopDownTraversal()
            .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal));
  }

  FrozenRewritePatternSet patterns;
};
} // namespace

} // namespace mlir::pool
