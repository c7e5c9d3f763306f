// The core ops as plain loops, where affine maps cannot express them.

#include "Conversion/PoolToLinalg/CoreToLinalg.h"

#include "Codegen/Common/Shares.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

static Values toValues(IRBuilder &b, ArrayRef<Int> indices) {
  return llvm::map_to_vector<2>(indices,
                                [&](Int index) { return index.get(b); });
}

static Value read(IRBuilder &b, Value array, ArrayRef<Int> indices) {
  if (isa<MemRefType>(array.getType()))
    return memref::LoadOp::create(b, array, toValues(b, indices));
  return tensor::ExtractOp::create(b, array, toValues(b, indices));
}

static Int getPosition(IRBuilder &b, int64_t dim) {
  return {b, linalg::IndexOp::create(b, dim)};
}

static TapCounts countTaps(IRBuilder &b, const Geometry &geometry) {
  TapCounts taps;
  for (auto [dim, axis] : llvm::zip_equal(geometry.dims, geometry.axes))
    taps.include(axis, getPosition(b, dim), /*inside=*/false);
  return taps;
}

Value emitEpilogue(IRBuilder &b, ReduceWindowOp op, const Geometry &geometry,
                   Value reduced) {
  auto [inside, padded] = countTaps(b, geometry);
  return inlineRegion(b, op.getEpilogue(),
                      {reduced, (op.getPadValue() ? padded : inside).get(b)},
                      [&](int64_t dim) { return getPosition(b, dim); });
}

bool isLongSum(ReduceWindowOp op, const Geometry &geometry) {
  return op.getCombiner() == Combiner::AddF &&
         op.getAccumulatorType().isF32() &&
         !(geometry.getWindowVolume() <= 4096).isTrue();
}

namespace {
/// Reduces the window of one output. The state is the value and the winner's
/// index.
struct WindowLoops {
  IRBuilder &b;
  ReduceWindowOp op;
  const Geometry &geometry;
  Extents source;

  Values addTap(Int index, ValueRange state) {
    Value tap =
        inlineRegion(b, op.getPrologue(), read(b, op.getInput(), source));
    if (tap.getType() != state[0].getType())
      tap = castFloat(b, tap, state[0].getType());
    std::optional<Ties> ties = op.getTieRule();
    if (!ties)
      return {combine(b, op, state[0], tap), state[1]};
    Bool wins =
        Bool(b, createBeats(b, op.getCombiner(), *ties, tap, state[0])) |
        (Int(b, state[1]) < 0);
    return {arith::SelectOp::create(b, wins.get(b), tap, state[0]),
            select(wins, index, Int(b, state[1])).get(b)};
  }

  Values visit(size_t number, Int index, ValueRange state) {
    if (number == geometry.axes.size())
      return addTap(index, state);
    const AxisGeometry &axis = geometry.axes[number];
    Int &tapPosition = source[geometry.dims[number]];
    Int start = axis.getStart(tapPosition);
    TilePlace place = axis.getPlace();
    return accumulate(b, axis.getTapsInInput(tapPosition), 1, state,
                      [&](Int tap, ValueRange carried) {
                        tapPosition = start + tap * axis.dilation;
                        return visit(number + 1,
                                     index * place.wholeInput +
                                         place.inputOrigin + tapPosition,
                                     carried);
                      });
  }
};
} // namespace

SmallVector<Value> emitWindowLoops(IRBuilder &b, ReduceWindowOp op,
                                   const Geometry &geometry) {
  return emitElementwise(b, {}, op.getOuts(), [&](ValueRange old) {
    WindowLoops loops{b, op, geometry, {}};
    for (size_t dim : llvm::seq(geometry.outputShape.size()))
      loops.source.push_back(getPosition(b, static_cast<int64_t>(dim)));
    bool widens = isLongSum(op, geometry);
    Value empty = arith::ConstantOp::create(b, getEmptyResult(op));
    Values state = loops.visit(
        0, 0,
        {widens ? castFloat(b, empty, b.getF64Type()) : empty, Int(-1).get(b)});

    Value value = widens ? castFloat(b, state[0], empty.getType()) : state[0];
    if (op.getPadValue()) {
      auto [inside, padded] = countTaps(b, geometry);
      value = addPadding(b, op, value, padded - inside);
    }
    if (op.getAccumulate())
      value = combine(b, op, old[0], value);
    SmallVector<Value> results = {emitEpilogue(b, op, geometry, value)};
    if (op.getIndices())
      results.push_back(Int(b, state[1]).getAs(b, b.getI64Type()));
    return results;
  });
}

/// Writes the element at `source` to its place in `output`, unless it has none.
static Values scatterOne(IRBuilder &b, ScatterOpInterface op,
                         ArrayRef<Int> sizes, ArrayRef<Int> source,
                         ValueRange output) {
  Int index = Evaluator(op, &b).getInt(read(b, op.getIndices(), source));
  Int plane = product(sizes.slice(op.getDims().front(), op.getDims().size()));
  auto branch = scf::IfOp::create(b, output.getTypes(),
                                  Interval{0, plane}.contains(index).get(b),
                                  /*withElseRegion=*/!output.empty());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  Extents target(source);
  for (int64_t dim : llvm::reverse(op.getDims())) {
    target[dim] = index % max(sizes[dim], 1);
    index = index / max(sizes[dim], 1);
  }
  Value element = read(b, op.getInput(), source);
  if (isa<ScatterAddOp>(op))
    element = arith::AddFOp::create(
        b, read(b, output.empty() ? op.getOutput() : output[0], target),
        element);
  if (output.empty()) {
    memref::StoreOp::create(b, element, op.getOutput(), toValues(b, target));
    return {};
  }
  scf::YieldOp::create(
      b, tensor::InsertOp::create(b, element, output[0], toValues(b, target))
             .getResult());
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, output);
  return branch.getResults();
}

SmallVector<Value> emitScatterLoops(IRBuilder &b, ScatterOpInterface op) {
  Evaluator evaluator(op, &b);
  Extents inputSizes = evaluator.getDims(op.getInput());
  Extents outputSizes = evaluator.getDims(op.getOutput());
  Value zero = arith::ConstantOp::create(
      b, b.getZeroAttr(getElementTypeOrSelf(op.getInput())));
  Extents source(inputSizes.size());
  auto visit = [&](auto &self, size_t dim, ValueRange output) -> Values {
    if (dim == source.size())
      return scatterOne(b, op, outputSizes, source, output);
    return accumulate(b, {0, inputSizes[dim]}, 1, output,
                      [&](Int position, ValueRange carried) {
                        source[dim] = position;
                        return self(self, dim + 1, carried);
                      });
  };
  return SmallVector<Value>(visit(
      visit, 0, linalg::FillOp::create(b, zero, op.getOutput()).getResults()));
}

SmallVector<Value> emitSpreadLoops(IRBuilder &b, SpreadOp op) {
  Shares shares(b, op);
  return emitElementwise(b, {}, op.getOutput(), [&](ValueRange) {
    Extents source;
    for (int64_t dim :
         llvm::seq(cast<ShapedType>(op.getOutput().getType()).getRank()))
      source.push_back(getPosition(b, dim));
    return SmallVector<Value>{shares.sum(source[op.getDim()], [&](Int window) {
      source[op.getDim()] = window;
      return read(b, op.getInput(), source);
    })};
  });
}

} // namespace mlir::pool
