// The patterns that export the core ops, and the pass `--pool-to-linalg`, which
// takes the whole dialect to upstream dialects by way of the core ops.

#include "pool/Conversion/PoolToLinalg.h"

#include "Codegen/Common/Checks/LowerChecks.h"
#include "Codegen/Common/Passes.h"
#include "Conversion/PoolToLinalg/CoreToLinalg.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOLINALGPASS
#include "pool/Conversion/Passes.h.inc"

static SmallVector<Value> emitInLinalg(IRBuilder &b, ReduceWindowOp op) {
  Evaluator evaluator(op, &b);
  Geometry geometry = op.getGeometry(evaluator);
  return isAffinePooling(op, geometry) ? emitAffinePooling(b, op, geometry)
                                       : emitWindowLoops(b, op, geometry);
}

static SmallVector<Value> emitInLinalg(IRBuilder &b, ScatterOpInterface op) {
  return emitScatterLoops(b, op);
}

static SmallVector<Value> emitInLinalg(IRBuilder &b, SpreadOp op) {
  return emitSpreadLoops(b, op);
}

namespace {
/// Exports one kind of core op.
template <typename OpT>
struct ExportCoreOp : OpRewritePattern<OpT> {
  using OpRewritePattern<OpT>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    if (hasWindowPositions(op))
      return rewriter.notifyMatchFailure(op, "it has positions in windows");
    IRBuilder b = getBuilderBefore(rewriter, op);
    EmittedOps emitted(b);
    SmallVector<Value> results = emitInLinalg(b, op);
    for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
      result = b.createOrFold<tensor::CastOp>(type, result);
    emitted.sort(results);
    rewriter.replaceOp(op, results);
    return success();
  }
};

struct PoolToLinalg : impl::PoolToLinalgPassBase<PoolToLinalg> {
  void runOnOperation() override {
    if (failed(refuseOpsWithoutExport()) || failed(convertToCoreOps()))
      return signalPassFailure();
    RewritePatternSet patterns(&getContext());
    populatePoolToLinalgPatterns(patterns);
    applyPatternsToOps(collectOps<CoreOpInterface>(getOperation()),
                       std::move(patterns));
    if (failed(lowerChecksAndShapes()))
      signalPassFailure();
  }

  LogicalResult refuseOpsWithoutExport() {
    SmallVector<Operation *> ops =
        collectOps<SpectralOpInterface, FourierOp, SpreadWindowsOp>(
            getOperation());
    llvm::copy_if(collectOps<ReduceWindowOp>(getOperation()),
                  std::back_inserter(ops), hasWindowPositions);
    if (ops.empty())
      return success();
    return ops.front()->emitOpError("has no form in linalg");
  }

  LogicalResult convertToCoreOps() {
    OpPassManager pm;
    pm.addPass(createInferShapesPass({/*refineFunctions=*/false}));
    pm.addPass(createPoolToCorePass());
    return runPipeline(pm, getOperation());
  }

  /// These steps look at whole functions. A check in an entry point must return
  /// a status instead of aborting, and a shape may be part of a signature.
  LogicalResult lowerChecksAndShapes() {
    OpPassManager pm;
    pm.addPass(createLowerChecksPass());
    pm.addPass(createLowerTypesPass({/*signless=*/false}));
    pm.addPass(createCSEPass());
    return runPipeline(pm, getOperation());
  }
};
} // namespace

void populatePoolToLinalgPatterns(RewritePatternSet &patterns) {
  patterns.add<ExportCoreOp<ReduceWindowOp>, ExportCoreOp<ScatterOp>,
               ExportCoreOp<ScatterAddOp>, ExportCoreOp<SpreadOp>>(
      patterns.getContext());
  patterns.add(replaceWithAssertion);
}

} // namespace mlir::pool
