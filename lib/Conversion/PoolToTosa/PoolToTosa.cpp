// The pattern that exports a front op to TOSA, and the pass `--pool-to-tosa`.

#include "pool/Conversion/PoolToTosa.h"

#include "Conversion/PoolToTosa/TosaPooling.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Transforms/InferShapes.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "pool/Conversion/Passes.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOTOSAPASS
#include "pool/Conversion/Passes.h.inc"

namespace {
struct ExportToTosa : OpInterfaceRewritePattern<FrontOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(FrontOpInterface op,
                                PatternRewriter &rewriter) const override {
    Evaluator constantsOnly;
    FailureOr<Geometry> geometry = computeGeometry(op, constantsOnly);
    if (failed(geometry))
      return rewriter.notifyMatchFailure(op, "its sizes do not verify");
    llvm::Expected<TosaPooling> pooling = describeForTosa(op, *geometry);
    if (!pooling)
      return notifyMatchFailure(rewriter, op, pooling.takeError());

    IRBuilder b = getBuilderBefore(rewriter, op);
    Value result = emitTosaPooling(b, op, *geometry, *pooling);
    // A second result, the indices, has no users.
    rewriter.replaceAllUsesWith(op->getResult(0), result);
    eraseIfDead(rewriter, op);
    return success();
  }
};

struct PoolToTosa : impl::PoolToTosaPassBase<PoolToTosa> {
  void runOnOperation() override {
    if (failed(inferShapes(getOperation(), /*refineFunctions=*/false)))
      return signalPassFailure();

    RewritePatternSet patterns(&getContext());
    populatePoolToTosaPatterns(patterns);
    SmallVector<Operation *> ops =
        collectOps<FrontOpInterface, SpectralOpInterface, CoreOpInterface>(
            getOperation());
    for (auto &[op, reason, label] :
         applyPatternsToOps(ops, std::move(patterns))) {
      if (!isa<FrontOpInterface>(op))
        reason = "only front ops that pool windows or bins are exported";
      op->emitOpError("cannot be expressed in TOSA: ") << reason;
      signalPassFailure();
    }

    // Shape inference has folded shape arithmetic, and left its operands.
    getOperation()->walk([](ConstShapeOp shape) {
      if (shape.use_empty())
        shape.erase();
    });
  }
};
} // namespace

void populatePoolToTosaPatterns(RewritePatternSet &patterns) {
  patterns.add<ExportToTosa>(patterns.getContext());
}

} // namespace mlir::pool
