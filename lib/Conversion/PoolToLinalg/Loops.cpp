// Exports the core ops as plain `scf` loops, where the affine indexing maps of
// linalg cannot express them.

#include "Conversion/PoolToLinalg/CoreToLinalg.h"

#include "Codegen/Common/Shares.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool {

static Values toValues(IRBuilder &b, ArrayRef<Int> indices) {
  return llvm::map_to_vector<2>(indices,
                                [&](Int index) { return index.get(b); });
}

/// Reads one element of a tensor or a memref.
static Value readElement(IRBuilder &b, Value array, ArrayRef<Int> indices) {
  if (isa<MemRefType>(array.getType()))
    return memref::LoadOp::create(b, array, toValues(b, indices));
  return tensor::ExtractOp::create(b, array, toValues(b, indices));
}

/// In the body of a generic over an output, the position on dimension `dim`.
static Int getPosition(IRBuilder &b, int64_t dim) {
  return {b, linalg::IndexOp::create(b, dim)};
}

/// In the body of a generic over an output, counts the taps of its window.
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

/// The most taps that are summed in f32. A longer sum is accumulated in f64.
static constexpr int64_t kMaxTapsInF32 = 4096;

bool isLongSum(ReduceWindowOp op, const Geometry &geometry) {
  return op.getCombiner() == Combiner::AddF &&
         op.getAccumulatorType().isF32() &&
         !(geometry.getWindowVolume() <= kMaxTapsInF32).isTrue();
}

namespace {
/// Emits the loops over the window of one output. They carry a state of two
/// values: the combination of the taps so far, and the index of the winning
/// tap, which starts as -1.
struct WindowLoops {
  IRBuilder &b;
  ReduceWindowOp op;
  const Geometry &geometry;
  /// The position in the input. It starts as the output's position, and each
  /// loop replaces the entry for its axis.
  Extents source;

  /// Combines `state` with the tap at `source`, whose index is `index`.
  Values addTap(Int index, ValueRange state) {
    Values elements;
    for (auto [number, input] : llvm::enumerate(op.getInputs())) {
      Extents position = source;
      for (int64_t dim : llvm::seq<int64_t>(source.size()))
        if (op.isBroadcast(number, dim))
          position[dim] = 0;
      elements.push_back(readElement(b, input, position));
    }
    Value tap = inlineRegion(b, op.getPrologue(), elements);
    if (tap.getType() != state[0].getType())
      tap = castFloat(b, tap, state[0].getType());
    std::optional<Ties> ties = op.getTieRule();
    if (!ties)
      return {combine(b, op, state[0], tap), state[1]};
    // The first tap wins even if it equals the combiner's identity.
    Bool beats(b, createBeats(b, op.getCombiner(), *ties, tap, state[0]));
    Bool wins = beats | (Int(b, state[1]) < 0);
    return {arith::SelectOp::create(b, wins.get(b), tap, state[0]),
            select(wins, index, Int(b, state[1])).get(b)};
  }

  /// Emits the loops for the axes from `number` on. `index` is the row-major
  /// index of the tap over the earlier axes.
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
    bool sumsInF64 = isLongSum(op, geometry);
    Value empty = arith::ConstantOp::create(b, getEmptyResult(op));
    Values state =
        loops.visit(0, 0,
                    {sumsInF64 ? castFloat(b, empty, b.getF64Type()) : empty,
                     Int(-1).get(b)});

    Value value =
        sumsInF64 ? castFloat(b, state[0], empty.getType()) : state[0];
    if (op.getPadValue()) {
      auto [inside, padded] = countTaps(b, geometry);
      value = addPadding(b, op, value, padded - inside);
    }
    if (op.getAccumulate())
      value = combine(b, op, old[0], value);
    SmallVector<Value> results = {emitEpilogue(b, op, geometry, value)};
    if (op.getIndices())
      results.push_back(
          Int(b, state[1]).getAs(b, getElementTypeOrSelf(op.getIndices())));
    return results;
  });
}

/// Writes or adds the input's element at `source` to the place that its index
/// gives, or skips it if that lies outside the plane. `sizes` are the output's.
/// On tensors, `output` holds the output so far, and the updated one is
/// returned. On memrefs, both are empty.
static Values scatterOne(IRBuilder &b, ScatterOpInterface op,
                         ArrayRef<Int> sizes, ArrayRef<Int> source,
                         ValueRange output) {
  Int index = Evaluator(op, &b).getInt(readElement(b, op.getIndices(), source));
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
  Value element = readElement(b, op.getInput(), source);
  if (isa<ScatterAddOp>(op))
    element = arith::AddFOp::create(
        b, readElement(b, output.empty() ? op.getOutput() : output[0], target),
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

/// Emits the loops over the dimensions of the input from `source.size()` on,
/// with `scatterOne` in the innermost.
static Values scatterFrom(IRBuilder &b, ScatterOpInterface op,
                          ArrayRef<Int> inputSizes, ArrayRef<Int> outputSizes,
                          ArrayRef<Int> source, ValueRange output) {
  if (source.size() == inputSizes.size())
    return scatterOne(b, op, outputSizes, source, output);
  return accumulate(b, {0, inputSizes[source.size()]}, 1, output,
                    [&](Int position, ValueRange carried) {
                      Extents inner(source);
                      inner.push_back(position);
                      return scatterFrom(b, op, inputSizes, outputSizes, inner,
                                         carried);
                    });
}

SmallVector<Value> emitScatterLoops(IRBuilder &b, ScatterOpInterface op) {
  Evaluator evaluator(op, &b);
  Extents inputSizes = evaluator.getDims(op.getInput());
  Extents outputSizes = evaluator.getDims(op.getOutput());
  Value zero = arith::ConstantOp::create(
      b, b.getZeroAttr(getElementTypeOrSelf(op.getInput())));
  auto fill = linalg::FillOp::create(b, zero, op.getOutput());
  return SmallVector<Value>(scatterFrom(b, op, inputSizes, outputSizes,
                                        /*source=*/{}, fill.getResults()));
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
      return readElement(b, op.getInput(), source);
    })};
  });
}

} // namespace mlir::pool
