// Rewrites the memref ops that upstream lowers badly.

#include "Codegen/CPU/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

#define GEN_PASS_DEF_EXPANDMEMREFPASS
#include "Codegen/CPU/Passes.h.inc"

/// Only a copy between row-major buffers becomes `memcpy`. Others would call a
/// slow function of the runner's library.
static void expandCopy(memref::CopyOp copy) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target ||
      (source.getLayout().isIdentity() && target.getLayout().isIdentity()))
    return;
  OpBuilder b(copy);
  linalg::CopyOp::create(b, copy.getLoc(), copy.getSource(), copy.getTarget());
  copy.erase();
}

/// `--expand-strided-metadata` crashes where one dimension becomes several
/// dynamic ones.
static void expandExpansion(memref::ExpandShapeOp op) {
  MemRefType type = op.getResultType();
  if (type.getNumDynamicDims() < 2 || !type.isStrided())
    return;
  IRBuilder b(op.getLoc(), op);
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
  op.replaceAllUsesWith(memref::ReinterpretCastOp::create(
                            b, type, op.getSrc(), offset, sizes, strides)
                            .getResult());
  op.erase();
}

namespace {
struct ExpandMemRef : impl::ExpandMemRefPassBase<ExpandMemRef> {
  void runOnOperation() override {
    getOperation()->walk(expandCopy);
    getOperation()->walk(expandExpansion);
  }
};
} // namespace

} // namespace mlir::pool
