// The pass `--tosa-to-pool`, and the set of its patterns.

#include "pool/Conversion/TosaToPool.h"

#include "Conversion/TosaToPool/Ffts.h"
#include "Conversion/TosaToPool/Poolings.h"
#include "Conversion/TosaToPool/ShapeUsers.h"
#include "Conversion/TosaToPool/Shapes.h"
#include "Dialect/IR/Labels.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Conversion/Passes.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_TOSATOPOOLPASS
#include "pool/Conversion/Passes.h.inc"

/// Whether upstream has no lowering of `op`, although it has a pattern here.
static bool onlyWeCanLower(Operation *op) {
  return isAdaptiveTosaPooling(op) || isa<tosa23::AssertEqualShapeOp>(op) ||
         (isa<tosa::SliceOp, tosa::PadOp, tosa::ReshapeOp>(op) &&
          takesComputedShape(op));
}

namespace {
struct TosaToPool : impl::TosaToPoolPassBase<TosaToPool> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (isTosaPooling(op) || isa<tosa::FFT2dOp, tosa::RFFT2dOp>(op) ||
          op->hasTrait<OpTrait::tosa::TosaShapeOperator>() ||
          onlyWeCanLower(op))
        ops.push_back(op);
    });
    RewritePatternSet patterns(&getContext());
    populateTosaToPoolPatterns(patterns);
    for (auto &[op, reason, label] :
         applyPatternsToOps(ops, std::move(patterns))) {
      if (!onlyWeCanLower(op))
        continue;
      // The reason may be a whole error message of this same op.
      StringRef text = reason;
      text.consume_front(("'" + op->getName().getStringRef() + "' op ").str());
      attachLabel(op->emitOpError("cannot be imported: ") << text, label);
      signalPassFailure();
    }
  }
};
} // namespace

void populateTosaToPoolPatterns(RewritePatternSet &patterns) {
  populateTosaPoolingPatterns(patterns);
  populateTosaFftPatterns(patterns);
  populateTosaShapePatterns(patterns);
  populateTosaShapeUserPatterns(patterns);
}

} // namespace mlir::pool
