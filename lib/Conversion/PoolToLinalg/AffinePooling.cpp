// The usual way to write a pooling in linalg: pad, fill, reduce, finish.

#include "Conversion/PoolToLinalg/CoreToLinalg.h"

#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/IR/Matchers.h"
#include "pool/Conversion/LinalgToPool.h"

namespace mlir::pool {

static bool hasBorder(const Geometry &geometry) {
  return llvm::any_of(geometry.axes, std::mem_fn(&AxisGeometry::hasBorder));
}

bool isAffinePooling(ReduceWindowOp op, const Geometry &geometry) {
  auto isAffine = [](const AxisGeometry &axis) {
    return !axis.bins && axis.stride.getConstant() &&
           axis.dilation.getConstant() && (!axis.output.is(0)) &&
           !axis.window.is(0);
  };
  // A memref has no pad, and no room for what the epilogue has not yet seen.
  bool needsTensors = hasBorder(geometry) || !isIdentity(op.getEpilogue());
  return llvm::all_of(geometry.axes, isAffine) && !op.getIndices() &&
         !(op.getTies() && op.getPadValue()) && !isLongSum(op, geometry) &&
         (op.hasPureTensorSemantics() || !needsTensors);
}

static Value
pad(IRBuilder &b, Value tensor, const Geometry &geometry, Value element,
    function_ref<std::pair<Int, Int>(const AxisGeometry &)> getPads) {
  Extents low(geometry.outputShape.size(), 0), high = low;
  for (auto [dim, axis] : llvm::zip_equal(geometry.dims, geometry.axes))
    std::tie(low[dim], high[dim]) = getPads(axis);
  auto isZero = [](Int x) { return x.is(0); };
  if (llvm::all_of(low, isZero) && llvm::all_of(high, isZero))
    return tensor;
  return tensor::PadOp::create(b, Type(), tensor, getFoldResults(b, low),
                               getFoldResults(b, high), element);
}

/// How far the last window reaches past the high pad.
static Int getOverhang(const AxisGeometry &axis) {
  if (!axis.overhang)
    return 0;
  return max(axis.getStart(axis.output - 1) + axis.getExtent() - axis.input -
                 axis.padHigh,
             0);
}

static std::pair<Int, Int> getPadsWithOverhang(const AxisGeometry &axis) {
  return {axis.padLow, axis.padHigh + getOverhang(axis)};
}

/// Pads `taps`, to which the prologue has been applied.
static Value padTaps(IRBuilder &b, ReduceWindowOp op, const Geometry &geometry,
                     Value taps, Value identity) {
  Value padValue = op.getPadValue();
  if (padValue && getAsOpFoldResult(padValue) != getAsOpFoldResult(identity)) {
    taps = pad(b, taps, geometry, padValue, [](const AxisGeometry &axis) {
      return std::pair(axis.padLow, axis.padHigh);
    });
    return pad(b, taps, geometry, identity, [](const AxisGeometry &axis) {
      return std::pair(Int(0), getOverhang(axis));
    });
  }
  return pad(b, taps, geometry, identity, getPadsWithOverhang);
}

/// Whether padding the input with zeros gives taps of zero, as a widening cast
/// does.
static bool keepsZero(ReduceWindowOp op) {
  Builder b(op);
  Block &block = op.getPrologue().front();
  Value element = block.getArgument(0);
  return evaluate(block.getTerminator()->getOperand(0), &block,
                  {{element, b.getZeroAttr(element.getType())}}) ==
             getEmptyResult(op) &&
         (!op.getPadValue() || getAsOpFoldResult(op.getPadValue()) ==
                                   OpFoldResult(getEmptyResult(op)));
}

static Value reduce(IRBuilder &b, ReduceWindowOp op, const Geometry &geometry,
                    Value input, bool appliesPrologue, Value destination) {
  unsigned rank = geometry.outputShape.size();
  unsigned loops = rank + geometry.dims.size();
  AffineMap all = b.getMultiDimIdentityMap(loops);
  SmallVector<AffineExpr> indices(all.getResults().take_front(rank));
  Extents windowSizes;
  for (auto [i, dim, axis] : llvm::enumerate(geometry.dims, geometry.axes)) {
    indices[dim] = indices[dim] * axis.stride.constantOr(1) +
                   all.getResult(rank + i) * axis.dilation.constantOr(1);
    windowSizes.push_back(axis.window);
  }
  bool isOnTensors = op.hasPureTensorSemantics();
  Value window =
      isOnTensors ? createEmpty(b, windowSizes, op.getAccumulatorType())
                  : memref::AllocOp::create(b, getFoldResults(b, windowSizes),
                                            b.getI8Type());
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.resize(loops, utils::IteratorType::reduction);

  auto generic = linalg::GenericOp::create(
      b, isOnTensors ? TypeRange(destination) : TypeRange(),
      ValueRange{input, window}, destination,
      ArrayRef{AffineMap::get(loops, 0, indices, b.getContext()),
               all.getMinorSubMap(loops - rank), all.getMajorSubMap(rank)},
      iterators, [&](OpBuilder &, Location, ValueRange arguments) {
        Value tap = appliesPrologue
                        ? inlineRegion(b, op.getPrologue(), arguments[0])
                        : arguments[0];
        linalg::YieldOp::create(b, combine(b, op, arguments[2], tap));
      });
  if (!isOnTensors)
    memref::DeallocOp::create(b, window);

  // A cast holds on to the result while the op that makes it is replaced.
  auto holder =
      UnrealizedConversionCastOp::create(b, TypeRange(), generic.getResults());
  IRRewriter rewriter(b);
  llvm::consumeError(specializePooling(rewriter, generic).takeError());
  Value result = isOnTensors ? holder.getOperand(0) : destination;
  holder.erase();
  return result;
}

SmallVector<Value> emitAffinePooling(IRBuilder &b, ReduceWindowOp op,
                                     const Geometry &geometry) {
  Type accumulator = op.getAccumulatorType();
  Value identity = arith::ConstantOp::create(b, getEmptyResult(op));
  Value input = op.getInput();
  bool appliesPrologue = true;
  if (hasBorder(geometry) && keepsZero(op)) {
    Value zero = arith::ConstantOp::create(
        b, b.getZeroAttr(getElementTypeOrSelf(input)));
    input = pad(b, input, geometry, zero, getPadsWithOverhang);
  } else if (hasBorder(geometry)) {
    if (!isIdentity(op.getPrologue()))
      input = emitElementwise(
          b, input,
          createEmpty(b, Evaluator(op, &b).getDims(input), accumulator),
          [&](ValueRange elements) -> SmallVector<Value> {
            return {inlineRegion(b, op.getPrologue(), elements[0])};
          })[0];
    input = padTaps(b, op, geometry, input, identity);
    appliesPrologue = false;
  }

  Value sums = op.getOutput();
  bool hasEpilogue = !isIdentity(op.getEpilogue());
  if (!op.getAccumulate()) {
    if (hasEpilogue)
      sums = createEmpty(b, geometry.outputShape, accumulator);
    auto fill = linalg::FillOp::create(b, identity, sums);
    sums = op.hasPureTensorSemantics() ? fill.getResult(0) : sums;
  }
  sums = reduce(b, op, geometry, input, appliesPrologue, sums);
  if (hasEpilogue)
    return emitElementwise(b, sums, op.getOutput(),
                           [&](ValueRange elements) -> SmallVector<Value> {
                             return {
                                 emitEpilogue(b, op, geometry, elements[0])};
                           });
  return SmallVector<Value>(op.getNumResults(), sums);
}

} // namespace mlir::pool
