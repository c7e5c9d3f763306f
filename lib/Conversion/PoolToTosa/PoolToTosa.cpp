// The pattern that exports a front op to TOSA, and the pass `--pool-to-tosa`.

#include "pool/Conversion/PoolToTosa.h"

#include "Conversion/PoolToTosa/TosaPooling.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Transforms/InferShapes.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Iterators.h"
#include "pool/Conversion/Passes.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOTOSAPASS
#include "pool/Conversion/Passes.h.inc"

/// Emits the TOSA ops that compute the first result of `op`, and returns it.
static llvm::Expected<Value> exportOp(IRBuilder &b, FrontOpInterface op) {
  TensorType type = op.getInput().getType();
  if (!type.hasRank() || llvm::is_contained(type.getShape(), 0))
    return llvm::createStringError("its input is unranked or empty");

  // The formulas for sizes emit `arith` ops, which are translated to TOSA's
  // shape ops and then thrown away with this block.
  Block formulas;
  IRBuilder arithmetic(op.getLoc(), op.getContext());
  arithmetic.setInsertionPointToEnd(&formulas);
  Evaluator evaluator(op, &arithmetic);
  Value result;
  auto emit = [&]() -> LogicalResult {
    FailureOr<Geometry> geometry = computeGeometry(op, evaluator);
    if (failed(geometry))
      return failure();
    FailureOr<TosaPooling> pooling =
        emitAsDiagnostic(op, describeForTosa(op, *geometry));
    if (failed(pooling))
      return failure();
    ShapeExporter shapes(b, arithmetic);
    result = emitTosaPooling(b, shapes, op, evaluator.getDims(op.getInput()),
                             *geometry, *pooling);
    if (llvm::Error error = shapes.takeError())
      return emitAsDiagnostic(op, std::move(error));
    return verifyEmitted(b);
  };
  if (llvm::Error error = tryToEmit(b, emit))
    return error;
  return result;
}

namespace {
struct ExportToTosa : OpInterfaceRewritePattern<FrontOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(FrontOpInterface op,
                                PatternRewriter &rewriter) const override {
    IRBuilder b = getBuilderBefore(rewriter, op);
    llvm::Expected<Value> result = exportOp(b, op);
    if (!result)
      return notifyMatchFailure(rewriter, op, result.takeError());
    // A second result, the indices, has no users.
    rewriter.replaceAllUsesWith(op->getResult(0), *result);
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
    auto eraseIfUnused = [](Operation *op) {
      if (op->use_empty() &&
          isa<ConstShapeOp, MakeShapeOp, ExtentOp, ShapeArithmeticInterface>(
              op))
        op->erase();
    };
    getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(eraseIfUnused);
  }
};
} // namespace

void populatePoolToTosaPatterns(RewritePatternSet &patterns) {
  patterns.add<ExportToTosa>(patterns.getContext());
}

} // namespace mlir::pool
