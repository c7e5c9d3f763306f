// Rewrites ops that upstream lowers only by way of others, such as
// `linalg.softmax`.

#include "Program/Passes.h"

#include "Program/Import/Pack.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_DECOMPOSEPASS
#include "Program/Passes.h.inc"

/// Upstream's lowering would insert an empty slice, which its verifier may
/// refuse.
static void generatePadding(RewriterBase &rewriter, tensor::PadOp op) {
  rewriter.setInsertionPoint(op);
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(rewriter, op, shapes)))
    return;
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shapes.front()))
    if (op.getResultType().isDynamicDim(dim))
      sizes.push_back(
          getValueOrCreateConstantIndexOp(rewriter, op.getLoc(), size));
  auto padding =
      tensor::GenerateOp::create(rewriter, op.getLoc(), op.getType(), sizes);
  rewriter.inlineRegionBefore(op.getRegion(), padding.getBody(),
                              padding.getBody().end());
  rewriter.replaceOp(op, padding);
}

/// Bufferization would make this copy, but a fold may come first and expose the
/// caller's array.
static void copyBeforeWriting(bufferization::ToBufferOp op) {
  Value tensor = op.getTensor();
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (op.getReadOnly() || !type ||
      tensor.getDefiningOp<bufferization::ToTensorOp>())
    return;
  OpBuilder b(op);
  op.getTensorMutable().set(bufferization::AllocTensorOp::create(
      b, op.getLoc(), type, ValueRange(), tensor));
}

namespace {
struct Decompose : impl::DecomposePassBase<Decompose> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk(
        [&](linalg::UnPackOp op) { decomposeUnpack(rewriter, op); });
    getOperation()->walk([&](tensor::PadOp op) {
      if (llvm::is_contained(op.getSourceType().getShape(), 0))
        generatePadding(rewriter, op);
    });
    getOperation()->walk(copyBeforeWriting);
    getOperation()->walk([&](linalg::AggregatedOpInterface op) {
      if (op->getNumResults() == 0)
        return;
      if (FailureOr<SmallVector<Value>> results =
              op.decomposeOperation(rewriter);
          succeeded(results))
        rewriter.replaceOp(op, *results);
    });
  }
};
} // namespace

} // namespace mlir::pool
