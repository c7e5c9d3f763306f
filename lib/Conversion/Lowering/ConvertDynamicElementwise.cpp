// Upstream folds an op such as `arith.xori %x, %x` to a constant even where the
// tensor has a dynamic size, which no constant can have. Its own conversion to
// linalg folds first, and so do most other passes.

#include "pool/Conversion/Passes.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::pool {

#define GEN_PASS_DEF_CONVERTDYNAMICELEMENTWISEPASS
#include "pool/Conversion/Passes.h.inc"

static bool hasDynamicSize(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

namespace {
struct ConvertDynamicElementwise
    : impl::ConvertDynamicElementwisePassBase<ConvertDynamicElementwise> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (OpTrait::hasElementwiseMappableTraits(op) &&
          llvm::any_of(op->getResultTypes(), hasDynamicSize))
        ops.push_back(op);
    });
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    // What the patterns do not take is left for a later pass to refuse.
    (void)applyOpPatternsGreedily(
        ops, std::move(patterns),
        GreedyRewriteConfig().enableFolding(false).setStrictness(
            GreedyRewriteStrictness::ExistingOps));
  }
};
} // namespace

} // namespace mlir::pool
