// Upstream folds some ops wrongly, or crashes on them. This pass rewrites those
// ops to forms that are safe. It must run first, because most passes fold, and
// that includes upstream's own lowerings of these ops.

#include "Program/Passes.h"

#include "Dialect/Utils/Arrays.h"
#include "Program/Import/Pack.h"
#include "Program/Import/StridedSlices.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_AVOIDUPSTREAMFAULTSPASS
#include "Program/Passes.h.inc"

/// Converts elementwise ops on tensors with dynamic sizes to linalg. Upstream
/// would fold `arith.xori %x, %x` to a constant of such a type, and abort,
/// since a constant must have a static shape.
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
    RewritePatternSet patterns(&getContext());
    populateKeepRankOfStridedSlicesPatterns(patterns);
    // Upstream folds a pack of a splat constant to a splat, without the
    // padding.
    patterns.add(decomposePack);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pool
