// Rewrites the memref ops that upstream lowers badly.

#include "Codegen/CPU/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

#define GEN_PASS_DEF_EXPANDMEMREFPASS
#include "Codegen/CPU/Passes.h.inc"

/// Upstream lowers only a copy between row-major buffers to `memcpy`. Any other
/// would call a slow function of `mlir-runner`'s library, so it becomes loops.
static LogicalResult expandStridedCopy(memref::CopyOp copy,
                                       PatternRewriter &rewriter) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target)
    return rewriter.notifyMatchFailure(copy, "a buffer has no rank");
  if (source.getLayout().isIdentity() && target.getLayout().isIdentity())
    return rewriter.notifyMatchFailure(copy, "both buffers are row-major");
  rewriter.replaceOpWithNewOp<linalg::CopyOp>(copy, copy.getSource(),
                                              copy.getTarget());
  return success();
}

/// Upstream's `--expand-strided-metadata` crashes where one dimension is split
/// into several dynamic ones, so this computes the strides itself.
static LogicalResult expandDynamicSplit(memref::ExpandShapeOp op,
                                        PatternRewriter &rewriter) {
  MemRefType type = op.getResultType();
  if (type.getNumDynamicDims() < 2 || !type.isStrided())
    return rewriter.notifyMatchFailure(op, "upstream can lower it");
  IRBuilder b(op.getLoc(), rewriter);
  auto metadata = memref::ExtractStridedMetadataOp::create(b, op.getSrc());
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> strides(sizes.size());
  for (auto [group, innermost] :
       llvm::zip_equal(op.getReassociationIndices(), metadata.getStrides())) {
    Int stride(b, innermost);
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = ShapedType::isStatic(staticStrides[dim])
                         ? b.getIndexAttr(staticStrides[dim])
                         : OpFoldResult(stride.get(b));
      stride = stride * Int(b, getValueOrCreateConstantIndexOp(b, op.getLoc(),
                                                               sizes[dim]));
    }
  }
  OpFoldResult offset = ShapedType::isStatic(staticOffset)
                            ? b.getIndexAttr(staticOffset)
                            : OpFoldResult(metadata.getOffset());
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      op, type, op.getSrc(), offset, sizes, strides);
  return success();
}

namespace {
struct ExpandMemRef : impl::ExpandMemRefPassBase<ExpandMemRef> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(expandStridedCopy).add(expandDynamicSplit);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pool
