// Rewrites the ops on tensors that upstream cannot bufferize and lower as they
// are, such as `linalg.softmax`, to simpler ones.

#include "Program/Passes.h"

#include "Program/Import/Pack.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_DECOMPOSEPASS
#include "Program/Passes.h.inc"

/// A pad of an empty tensor is all padding. Upstream's lowering would insert
/// the empty tensor as a slice, which its own verifier may then refuse.
static LogicalResult generatePadding(tensor::PadOp op,
                                     PatternRewriter &rewriter) {
  if (!llvm::is_contained(op.getSourceType().getShape(), 0))
    return rewriter.notifyMatchFailure(op, "its source is not empty");
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(rewriter, op, shapes)))
    return rewriter.notifyMatchFailure(op, "its sizes cannot be computed");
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
  return success();
}

/// Copies a tensor whose buffer the program may write to. Bufferization would
/// make that copy, but a fold may come first and hand out the caller's array.
static LogicalResult copyBeforeWriting(bufferization::ToBufferOp op,
                                       PatternRewriter &rewriter) {
  Value tensor = op.getTensor();
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (op.getReadOnly() || !type)
    return rewriter.notifyMatchFailure(op, "it is read-only or unranked");
  if (tensor.getDefiningOp<bufferization::ToTensorOp>())
    return rewriter.notifyMatchFailure(op, "the buffer is the program's own");
  Value copy = bufferization::AllocTensorOp::create(rewriter, op.getLoc(), type,
                                                    ValueRange(), tensor);
  rewriter.modifyOpInPlace(op, [&] { op.getTensorMutable().set(copy); });
  return success();
}

namespace {
/// Applies the decomposition that an op such as `linalg.softmax` brings along.
struct DecomposeAggregate
    : OpInterfaceRewritePattern<linalg::AggregatedOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::AggregatedOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (op->getNumResults() == 0)
      return rewriter.notifyMatchFailure(op, "it works on memrefs");
    FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
    if (failed(results))
      return rewriter.notifyMatchFailure(op, "upstream cannot decompose it");
    rewriter.replaceOp(op, *results);
    return success();
  }
};

struct Decompose : impl::DecomposePassBase<Decompose> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(decomposeUnpack).add(generatePadding).add(copyBeforeWriting);
    patterns.add<DecomposeAggregate>(&getContext());
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pool
