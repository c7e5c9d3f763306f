// The pass `--pool-to-core`, and its pattern for shape arithmetic.

#include "pool/Conversion/PoolToCore.h"

#include "Conversion/PoolToCore/Patterns.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/Labels.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "pool/Conversion/Passes.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOCOREPASS
#include "pool/Conversion/Passes.h.inc"

namespace {
/// Converts an op such as `pool.add_shape` to `arith` ops on the extents, and a
/// `pool.make_shape` of their results.
struct ConvertShapeArithmetic
    : OpInterfaceRewritePattern<ShapeArithmeticInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeArithmeticInterface op,
                                PatternRewriter &rewriter) const override {
    IRBuilder b = getBuilderBefore(rewriter, op);
    EmittedOps emitted(b);
    Evaluator evaluator(op, &b);
    FailureOr<Extents> extents;
    if (llvm::Error error = tryToEmit(b, [&]() -> LogicalResult {
          return extents = computeExtents(op, evaluator);
        }))
      return notifyMatchFailure(rewriter, op, std::move(error));
    Value shape = createShape(b, *extents);
    emitted.sort(shape);
    rewriter.replaceOp(op, shape);
    return success();
  }
};

struct PoolToCore : impl::PoolToCorePassBase<PoolToCore> {
  using Base::Base;

  void runOnOperation() override {
    auto gatherFor =
        llvm::StringSwitch<std::optional<GatherFor>>(gatherGradients)
            .Case("", GatherFor::None)
            .Case("cpu", GatherFor::Cpu)
            .Case("gpu", GatherFor::Gpu)
            .Default(std::nullopt);
    if (!gatherFor) {
      emitError(getOperation()->getLoc(),
                "expected gather-gradients to be cpu or gpu, found '")
          << gatherGradients << "'";
      return signalPassFailure();
    }
    RewritePatternSet patterns(&getContext());
    populatePoolToCorePatterns(patterns, *gatherFor);
    SmallVector<Operation *> ops =
        collectOps<FrontOpInterface, SpectralOpInterface,
                   ShapeArithmeticInterface>(getOperation());
    // Each reason is a whole error message, which starts with the op's name.
    for (auto &[op, reason, label] :
         applyPatternsToOps(ops, std::move(patterns))) {
      attachLabel(op->emitError(reason), label);
      signalPassFailure();
    }
  }
};
} // namespace

void populatePoolToCorePatterns(RewritePatternSet &patterns,
                                GatherFor gatherFor) {
  patterns.add<ConvertFrontOp>(patterns.getContext(), gatherFor);
  patterns.add<ConvertSpectralOp, ConvertShapeArithmetic>(
      patterns.getContext());
}

void populatePoolToCorePatterns(RewritePatternSet &patterns) {
  populatePoolToCorePatterns(patterns, GatherFor::None);
}

} // namespace mlir::pool
