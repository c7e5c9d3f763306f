#include "Program/Import/StridedSlices.h"

#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

static void keepRank(IRBuilder &b, tensor::ExtractSliceOp op) {
  Value slice =
      tensor::ExtractSliceOp::create(b, op.getSource(), op.getMixedOffsets(),
                                     op.getMixedSizes(), op.getMixedStrides());
  Value reshaped =
      tensor::dropGivenUnitDims(b, b.getLoc(), slice, op.getDroppedDims());
  op.replaceAllUsesWith(castArray(b, reshaped, op.getType()));
  op.erase();
}

template <typename InsertOpT>
static void keepRank(IRBuilder &b, InsertOpT op) {
  Regrouping withUnitDims;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (size_t dim : llvm::seq(dropped.size()))
    withUnitDims.groups.push_back(dropped.test(dim) ? 0 : 1);
  // Only insertions may stand in the terminator of an `scf.forall`.
  if (isa<tensor::ParallelInsertSliceOp>(*op))
    b.setInsertionPoint(op->getParentOp());
  op.getSourceMutable().set(withUnitDims.apply(b, op.getSource()));
}

static void keepRank(IRBuilder &b, memref::SubViewOp op) {
  MemRefType type = op.getType();
  std::optional<llvm::SmallDenseSet<unsigned>> dropped =
      computeRankReductionMask(op.getStaticSizes(), type.getShape());
  if (!dropped)
    return;
  auto view = memref::ExtractStridedMetadataOp::create(
      b, memref::SubViewOp::create(b, op.getSource(), op.getMixedOffsets(),
                                   op.getMixedSizes(), op.getMixedStrides()));
  // The type may have dropped another unit dimension than the mask has, so its
  // own strides count where it has them.
  auto choose = [&](int64_t stated, Value found) {
    return ShapedType::isStatic(stated) ? b.getIndexAttr(stated)
                                        : OpFoldResult(found);
  };
  auto [statedStrides, statedOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, size] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped->contains(dim)) {
      strides.push_back(
          choose(statedStrides[sizes.size()], view.getStrides()[dim]));
      sizes.push_back(size);
    }
  op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b, type, view.getBaseBuffer(), choose(statedOffset, view.getOffset()),
      sizes, strides));
  op.erase();
}

void keepRankOfStridedSlices(Operation *root) {
  root->walk([](OffsetSizeAndStrideOpInterface slice) {
    if (slice.hasUnitStride())
      return;
    IRBuilder b(slice.getLoc(), slice);
    auto dropsDims = [&](ShapedType part) {
      return static_cast<size_t>(part.getRank()) <
             slice.getStaticSizes().size();
    };
    TypeSwitch<Operation *>(slice)
        .Case<tensor::ExtractSliceOp, memref::SubViewOp>([&](auto op) {
          if (dropsDims(op.getType()))
            keepRank(b, op);
        })
        .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
            [&](auto op) {
              if (dropsDims(op.getSourceType()))
                keepRank(b, op);
            });
  });
}

} // namespace mlir::pool
