// Checks all indices with one pooling. A valid index lies in [-1, n), so with 1
// added it is at most n as an unsigned number, and any invalid one is greater.
// It is therefore enough to check the unsigned maximum.

#include "Conversion/PoolToCore/Indices.h"

#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

Value widenIndex(IRBuilder &b, Value index) {
  Type i64 = b.getI64Type();
  return index.getType() == i64 ? index : arith::ExtSIOp::create(b, i64, index);
}

Value widenIndices(IRBuilder &b, IndexedOpInterface op) {
  Value indices = op.getIndices();
  if (getElementTypeOrSelf(indices).isInteger(64))
    return indices;
  Extents sizes = Evaluator(op, &b).getDims(indices);
  auto copy = ReduceWindowOp::create(b, Combiner::AddI, indices,
                                     createEmpty(b, sizes, b.getI64Type()));
  Geometry unit;
  unit.dims = {0};
  unit.axes = {{sizes.front(), sizes.front()}};
  copy.setGeometry(unit);
  setPrologue(b, copy, [&](Value index) { return widenIndex(b, index); });
  return copy.getResult(0);
}

Int checkIndices(IRBuilder &b, IndexedOpInterface op, Value indexed,
                 ArrayRef<int64_t> dims) {
  Evaluator evaluator(op, &b);
  Geometry whole;
  Extents sizes = evaluator.getDims(op.getIndices());
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    whole.dims.push_back(static_cast<int64_t>(dim));
    whole.axes.push_back({size, 1, size});
  }
  Type i64 = b.getI64Type();
  auto greatest =
      ReduceWindowOp::create(b, Combiner::MaxUI, op.getIndices(),
                             createEmpty(b, Extents(sizes.size(), 1), i64));
  greatest.setGeometry(whole);
  setPrologue(b, greatest, [&](Value index) {
    index = widenIndex(b, index);
    return arith::AddIOp::create(b, index, createIntSplat(b, i64, 1));
  });
  Value worst = tensor::ExtractOp::create(
      b, greatest.getResult(0),
      SmallVector<Value>(sizes.size(), Int(0).get(b)));

  Int index = evaluator.getInt(worst) - 1;
  Int plane = product(
      ArrayRef(evaluator.getDims(indexed)).slice(dims.front(), dims.size()));
  evaluator.requireOfElements(Interval{-1, plane}.contains(index),
                              "index-range", "indices from -1 to {}, found {}",
                              {plane - 1, index});
  return plane;
}

} // namespace mlir::pool
