// The pattern that converts a linalg op to the core op, and the conversion of
// poolings with a sliding window.
//
// The core op has the same dimensions, in the same order, in its input and its
// output. So the destination is transposed to the input's order, and gets a
// dimension of size 1 for each one that is reduced away. The result is taken
// back the same way.

#include "Conversion/LinalgToPool/Convert.h"

#include "Conversion/LinalgToPool/OverlapTest.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/IR/Schedules.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "pool/Conversion/LinalgToPool.h"

namespace mlir::pool {

Int getWindowSize(IRBuilder &b, linalg::LinalgOp op, const PoolingAxis &axis) {
  if (!axis.windowLoop)
    return 1;
  if (int64_t size = op.getStaticLoopRanges()[*axis.windowLoop];
      ShapedType::isStatic(size))
    return size;
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<unsigned> dim =
            op.getMatchingIndexingMap(&operand).getResultPosition(
                b.getAffineDimExpr(*axis.windowLoop)))
      return Evaluator(op, &b).getDim(operand.get(), *dim);
  llvm_unreachable("linalg's verifier requires an operand to give this size");
}

Geometry getWindows(IRBuilder &b, linalg::LinalgOp op,
                    ArrayRef<PoolingAxis> axes) {
  Geometry geometry;
  for (auto [dim, axis] : llvm::enumerate(axes)) {
    if (axis.passesThrough())
      continue;
    geometry.dims.push_back(static_cast<int64_t>(dim));
    geometry.axes.push_back({Int::unknown(), Int::unknown(),
                             getWindowSize(b, op, axis), axis.stride,
                             axis.dilation});
  }
  return geometry;
}

/// The core op's first window starts at index 0, so this slices off the part of
/// the input that lies before each axis's offset.
static Value skipOffsets(IRBuilder &b, linalg::LinalgOp op,
                         const PoolingDescription &pooling) {
  Value input = pooling.input->get();
  if (llvm::all_of(pooling.axes,
                   [](const PoolingAxis &axis) { return axis.offset == 0; }))
    return input;
  Extents offsets;
  Extents sizes = Evaluator(op, &b).getDims(input);
  for (auto [axis, size] : llvm::zip_equal(pooling.axes, sizes)) {
    offsets.push_back(min(axis.offset, size));
    size = size - offsets.back();
  }
  return createSlice(b, input, offsets, sizes);
}

/// Emits the prologue: the ops of the body of `op` that turn `element`, which
/// is read from the input, into the value that is combined.
static Value emitTap(IRBuilder &b, linalg::LinalgOp op,
                     const PoolingDescription &pooling, Value element) {
  IRMapping mapping;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    mapping.map(op.getMatchingBlockArgument(operand),
                operand == pooling.input ? element : operand->get());
  Value tap = cloneComputation(b, pooling.tap, op.getBlock(), mapping);
  if (!pooling.combiner.skipsNaNTaps)
    return tap;
  Value identity = arith::ConstantOp::create(
      b, getIdentity(pooling.combiner.kind, tap.getType()));
  Value isNaN = arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, tap, tap);
  return arith::SelectOp::create(b, isNaN, identity, tap);
}

ReduceWindowOp replaceWithCoreOp(RewriterBase &rewriter, linalg::LinalgOp op,
                                 const PoolingDescription &pooling) {
  moveUnderOverlapTest(rewriter, op, pooling);

  SmallVector<int64_t> toInputOrder;
  Regrouping withUnitDims;
  for (const PoolingAxis &axis : pooling.axes) {
    withUnitDims.groups.push_back(axis.outputDim ? 1 : 0);
    if (axis.outputDim)
      toInputOrder.push_back(*axis.outputDim);
  }
  IRBuilder b = getBuilderBefore(rewriter, op);
  Geometry geometry = getWindows(b, op, pooling.axes);
  Value input = skipOffsets(b, op, pooling);
  Value ordered = createTranspose(b, op.getDpsInits().front(), toInputOrder);
  auto core = ReduceWindowOp::create(b, pooling.combiner.kind, input,
                                     withUnitDims.apply(b, ordered));
  core.setGeometry(geometry);
  core.setAccumulate(true);
  core.setTies(pooling.combiner.ties);
  copySchedules(op, core);
  setPrologue(b, core,
              [&](Value element) { return emitTap(b, op, pooling, element); });

  SmallVector<Value> results;
  if (op.hasPureTensorSemantics()) {
    Value result = withUnitDims.undo(b, core.getResult(0), ordered);
    result = createTranspose(b, result, invertPermutationVector(toInputOrder));
    results.push_back(castArray(b, result, op->getResult(0).getType()));
  }
  rewriter.replaceOp(op, results);
  return core;
}

llvm::Expected<ReduceWindowOp> convertLinalgToPool(RewriterBase &rewriter,
                                                   linalg::LinalgOp op) {
  llvm::Expected<PoolingDescription> pooling = matchPooling(op);
  if (!pooling)
    return pooling.takeError();
  return replaceWithCoreOp(rewriter, op, *pooling);
}

namespace {
struct ConvertLinalgPooling : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    llvm::Expected<AnyPoolingDescription> pooling = matchPooling(op, AnyForm());
    if (!pooling)
      return notifyMatchFailure(rewriter, op, pooling.takeError());
    std::visit([&](const auto &form) { replaceWithCoreOp(rewriter, op, form); },
               *pooling);
    return success();
  }
};
} // namespace

void populateLinalgToPoolPatterns(RewritePatternSet &patterns) {
  patterns.add<ConvertLinalgPooling>(patterns.getContext());
}

} // namespace mlir::pool
