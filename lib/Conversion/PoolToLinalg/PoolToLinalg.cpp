// Takes the whole dialect to upstream dialects, by way of the core ops.

#include "pool/Conversion/Passes.h"

#include "Codegen/Common/Passes.h"
#include "Conversion/PoolToLinalg/CoreToLinalg.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "pool/Dialect/Transforms/Passes.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOLINALGPASS
#include "pool/Conversion/Passes.h.inc"

static void convert(Operation *op) {
  IRBuilder b(op->getLoc(), op);
  SmallVector<Value> results;
  if (auto core = dyn_cast<ReduceWindowOp>(op)) {
    Evaluator evaluator(op, &b);
    Geometry geometry = core.getGeometry(evaluator);
    results =
        (isAffinePooling(core, geometry) ? emitAffinePooling
                                         : emitWindowLoops)(b, core, geometry);
  } else if (auto spread = dyn_cast<SpreadOp>(op)) {
    results = emitSpreadLoops(b, spread);
  } else {
    results = emitScatterLoops(b, cast<ScatterOpInterface>(op));
  }
  for (auto [old, made] : llvm::zip_equal(op->getResults(), results))
    old.replaceAllUsesWith(b.createOrFold<tensor::CastOp>(old.getType(), made));
  op->erase();
}

namespace {
struct PoolToLinalg : impl::PoolToLinalgPassBase<PoolToLinalg> {
  void runOnOperation() override {
    OpPassManager before, after;
    before.addPass(createInferShapesPass({/*refineFunctions=*/false}));
    before.addPass(createPoolToCorePass());
    after.addPass(createLowerChecksPass());
    after.addPass(createLowerTypesPass({/*signless=*/false}));
    after.addPass(createCSEPass());

    WalkResult spectral = getOperation()->walk([](Operation *op) -> WalkResult {
      if (!isa<SpectralOpInterface, FourierOp>(op))
        return success();
      return op->emitOpError("has no form in linalg");
    });
    if (spectral.wasInterrupted() ||
        failed(runPipeline(before, getOperation())))
      return signalPassFailure();
    getOperation()->walk([](Operation *op) {
      if (isa<CoreOpInterface>(op))
        convert(op);
    });
    if (failed(runPipeline(after, getOperation())))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
