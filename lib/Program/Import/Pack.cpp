#include "Program/Import/Pack.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::pool {

/// Emits the check that `packed` has just enough tiles for `plain`. Neither the
/// op's verifier nor its decomposition relates sizes that are dynamic.
template <typename OpT>
static void checkTiles(IRBuilder &b, OpT op, Value plain, Value packed) {
  EmittedOps emitted(b);
  Evaluator evaluator(op, &b);
  Extents counts = evaluator.getDims(plain), tiles;
  for (auto [dim, given] :
       llvm::zip_equal(op.getInnerDimsPos(), op.getMixedTiles())) {
    Int tile = tiles.emplace_back(evaluator.getInt(given));
    emitCheck(b, op, tile > 0, "the size of a tile is not positive");
    counts[dim] = ceilDiv(counts[dim], max(tile, 1));
  }
  if (!op.getOuterDimsPerm().empty())
    applyPermutationToVector(counts, op.getOuterDimsPerm());
  counts.append(tiles);
  checkSameSizes(b, op, evaluator.getDims(packed), counts);
  emitted.sort();
}

LogicalResult decomposeUnpack(linalg::UnPackOp op, PatternRewriter &rewriter) {
  IRBuilder b(op.getLoc(), rewriter);
  checkTiles(b, op, op.getDest(), op.getSource());
  // The checks are in place, so the pattern has succeeded either way. An op
  // that upstream cannot lower stays, and bufferization then reports it.
  (void)linalg::lowerUnPack(rewriter, op,
                            /*lowerUnpadLikeWithExtractSlice=*/false);
  return success();
}

LogicalResult decomposePack(linalg::PackOp op, PatternRewriter &rewriter) {
  IRBuilder b(op.getLoc(), rewriter);
  checkTiles(b, op, op.getSource(), op.getDest());
  EmittedOps emitted(b);
  Evaluator evaluator(op, &b);
  Type element = op.getSourceType().getElementType();
  auto getType = [&](ArrayRef<Int> sizes) {
    return RankedTensorType::get(getStaticShape(sizes), element);
  };

  // `split` has the sizes of the destination in the order of the source, where
  // each tiled dimension is two: the number of tiles, and the size of a tile.
  PackingMetadata metadata;
  SmallVector<int64_t> toSplit = linalg::getPackInverseDestPerm(op, metadata);
  Extents split = evaluator.getDims(op.getDest());
  applyPermutationToVector(split, toSplit);

  Extents padded, pads;
  for (auto [group, size] : llvm::zip_equal(
           metadata.reassociations, evaluator.getDims(op.getSource()))) {
    padded.push_back(product(ArrayRef(split).slice(group[0], group.size())));
    pads.push_back(group.size() > 1 ? padded.back() - size : 0);
  }
  Value source = op.getSource();
  if (Value padding = op.getPaddingValue())
    source = tensor::PadOp::create(b, Type(), source,
                                   getFoldResults(b, Extents(pads.size(), 0)),
                                   getFoldResults(b, pads), padding);
  Value tiles = tensor::ExpandShapeOp::create(
      b, getType(split), castArray(b, source, getType(padded)),
      metadata.reassociations, getFoldResults(b, split));
  Value packed = createTranspose(b, tiles, invertPermutationVector(toSplit));
  emitted.sort();
  rewriter.replaceOp(op, castArray(b, packed, op.getDestType()));
  return success();
}

} // namespace mlir::pool
