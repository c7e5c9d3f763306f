// Converts the two forms of pooling that gather their input with
// `tensor.extract`: bins, and the search for a maximum's indices.

#include "Conversion/LinalgToPool/Convert.h"

#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

/// Computes `result` of `op`, whose elements depend only on their position, in
/// an elementwise op of its own.
static Value computeSeparately(IRBuilder &b, linalg::LinalgOp op,
                               OpResult result) {
  AffineMap map = op.getIndexingMapMatchingResult(result);
  Block *body = op.getBlock();
  unsigned number = result.getResultNumber();
  auto emitBody = [&](ValueRange) -> SmallVector<Value> {
    IRMapping mapping;
    for (auto index : body->getOps<linalg::IndexOp>())
      if (std::optional<unsigned> dim =
              map.getResultPosition(b.getAffineDimExpr(index.getDim())))
        mapping.map(index.getResult(),
                    linalg::IndexOp::create(b, *dim).getResult());
    Value yielded = body->getTerminator()->getOperand(number);
    return {cloneComputation(b, yielded, body, mapping)};
  };
  return emitElementwise(b, {}, op.getDpsInits()[number], emitBody)[0];
}

ReduceWindowOp replaceWithCoreOp(RewriterBase &rewriter, linalg::LinalgOp op,
                                 const BinsDescription &bins) {
  Geometry geometry;
  geometry.dims = bins.dims;
  geometry.axes.assign(bins.dims.size(),
                       AxisGeometry::getBins(Int::unknown(), Int::unknown()));
  IRBuilder b = getBuilderBefore(rewriter, op);
  auto core = ReduceWindowOp::create(b, bins.combiner, bins.input,
                                     op.getDpsInits().front());
  core.setGeometry(geometry);
  core.setAccumulate(true);

  SmallVector<Value> results = {core.getResult(0)};
  for (OpResult other : op->getResults().drop_front())
    results.push_back(computeSeparately(b, op, other));
  rewriter.replaceOp(op, results);
  eraseIfDead(rewriter, bins.pad);
  return core;
}

/// The core op gives the index of a NaN, but the search gives -1, because a NaN
/// equals nothing. Returns the indices of `core` with that correction.
static Value dropIndicesOfNaNs(IRBuilder &b, ReduceWindowOp core) {
  auto emitBody = [&](ValueRange elements) -> SmallVector<Value> {
    Value maximum = elements[0], index = elements[1];
    Value isNaN =
        arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, maximum, maximum);
    Value notFound = createIntSplat(b, b.getI64Type(), -1);
    return {arith::SelectOp::create(b, isNaN, notFound, index)};
  };
  return emitElementwise(b, core.getResult(0), core.getResult(1), emitBody)[0];
}

// The maxima of the new op do not replace `search.maxima`. An op with indices
// keeps the first of +0 and -0, whereas a plain maximum keeps +0.
ReduceWindowOp replaceWithCoreOp(RewriterBase &rewriter, linalg::LinalgOp op,
                                 const IndexSearchDescription &search) {
  IRBuilder b = getBuilderBefore(rewriter, op);
  auto maximum = search.maxima.getDefiningOp<DestinationStyleOpInterface>();
  Extents shape = Evaluator(op, &b).getDims(maximum.getDpsInits().front());
  Value maxima = createEmpty(b, shape, getElementTypeOrSelf(search.input));
  Value indices = createEmpty(b, shape, b.getI64Type());
  Geometry geometry = getWindows(b, op, search.axes);
  auto core = ReduceWindowOp::create(b, Combiner::MaximumF, search.input,
                                     ValueRange{maxima, indices});
  core.setGeometry(geometry);

  Value found = dropIndicesOfNaNs(b, core);
  rewriter.replaceAllOpUsesWith(
      op, castArray(b, found, op->getResult(0).getType()));
  eraseIfDead(rewriter, op);
  return core;
}

} // namespace mlir::pool
