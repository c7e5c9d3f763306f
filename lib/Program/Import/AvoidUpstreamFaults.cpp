// Upstream folds some ops wrongly, or crashes on them. Most passes fold, and so
// do its own lowerings of these ops, so this pass has to come before all of
// them.

#include "Program/Passes.h"

#include "Program/Import/Pack.h"
#include "Program/Import/StridedSlices.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_AVOIDUPSTREAMFAULTSPASS
#include "Program/Passes.h.inc"

static bool hasDynamicSize(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

/// `arith.xori %x, %x` would become a constant even where the tensor has a
/// dynamic size, which no constant can have.
static void convertDynamicElementwiseOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (OpTrait::hasElementwiseMappableTraits(op) &&
        llvm::any_of(op->getResultTypes(), hasDynamicSize))
      ops.push_back(op);
  });
  RewritePatternSet patterns(root->getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  // What the patterns do not take is left for a later pass to refuse.
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().enableFolding(false).setStrictness(
          GreedyRewriteStrictness::ExistingOps));
}

namespace {
struct AvoidUpstreamFaults
    : impl::AvoidUpstreamFaultsPassBase<AvoidUpstreamFaults> {
  void runOnOperation() override {
    convertDynamicElementwiseOps(getOperation());
    keepRankOfStridedSlices(getOperation());
    // A pack of a constant with one value would lose its padding.
    IRRewriter rewriter(&getContext());
    getOperation()->walk(
        [&](linalg::PackOp op) { decomposePack(rewriter, op); });
  }
};
} // namespace

} // namespace mlir::pool
