// One linalg op to the core op, which has the same dimensions in its input and
// its output. The output is viewed to fit the input.

#include "pool/Conversion/LinalgToPool.h"

#include "Conversion/LinalgToPool/LinalgValues.h"
#include "Conversion/LinalgToPool/OverlapTest.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/IR/Schedules.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "pool/Analysis/PoolingMatcher.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

static Geometry readGeometry(IRBuilder &b, linalg::LinalgOp op,
                             const PoolingDescription &pooling) {
  Geometry geometry;
  for (auto [dim, axis] : llvm::enumerate(pooling.axes)) {
    if (axis.passesThrough())
      continue;
    geometry.dims.push_back(static_cast<int64_t>(dim));
    geometry.axes.push_back(
        {Int::unknown(), Int::unknown(),
         axis.windowLoop ? getLoopSize(b, op, *axis.windowLoop) : 1,
         axis.stride, axis.dilation});
  }
  return geometry;
}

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

static Value mapTap(IRBuilder &b, linalg::LinalgOp op,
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
  return arith::SelectOp::create(
      b, arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, tap, tap),
      identity, tap);
}

llvm::Expected<ReduceWindowOp> convertLinalgToPool(RewriterBase &rewriter,
                                                   linalg::LinalgOp op) {
  llvm::Expected<PoolingDescription> pooling = matchPooling(op);
  if (!pooling)
    return pooling.takeError();
  moveUnderOverlapTest(rewriter, op, *pooling);

  SmallVector<int64_t> order;
  Regrouping withUnitDims;
  for (const PoolingAxis &axis : pooling->axes) {
    withUnitDims.groups.push_back(axis.outputDim ? 1 : 0);
    if (axis.outputDim)
      order.push_back(*axis.outputDim);
  }
  IRBuilder b(op.getLoc(), op, rewriter.getListener());
  Geometry geometry = readGeometry(b, op, *pooling);
  Value input = skipOffsets(b, op, *pooling);
  Value ordered = createTranspose(b, op.getDpsInits().front(), order);
  auto core = ReduceWindowOp::create(b, pooling->combiner.kind, input,
                                     withUnitDims.apply(b, ordered));
  core.setGeometry(geometry);
  core.setAccumulate(true);
  core.setTies(pooling->combiner.ties);
  copySchedules(op, core);
  setPrologue(b, core,
              [&](Value element) { return mapTap(b, op, *pooling, element); });

  SmallVector<Value> results;
  for (Value result : core.getResults())
    results.push_back(
        castArray(b,
                  createTranspose(b, withUnitDims.undo(b, result, ordered),
                                  invertPermutationVector(order)),
                  op->getResult(0).getType()));
  rewriter.replaceOp(op, results);
  return core;
}

} // namespace mlir::pool
