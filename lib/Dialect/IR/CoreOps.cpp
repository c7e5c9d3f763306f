// The ops that the back ends compile.

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Geometry.h"
#include "Dialect/IR/Regions.h"

#include "Support/Scalars.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

static void getDestinationEffects(DestinationStyleOpInterface op,
                                  bool readsDestination, Effects &effects) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (!op.isDpsInit(&operand) || readsDestination)
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
    if (op.isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
  }
}

static LogicalResult reifyDestinations(DestinationStyleOpInterface op,
                                       OpBuilder &b,
                                       ReifiedRankedShapedTypeDims &shapes) {
  for (OpResult result : op->getResults())
    shapes.push_back(tensor::getMixedSizes(b, op.getLoc(),
                                           op.getTiedOpOperand(result)->get()));
  return success();
}

static LogicalResult verifySameKind(DestinationStyleOpInterface op) {
  if (op.hasPureTensorSemantics() || op.hasPureBufferSemantics())
    return success();
  return emitExpected(op, "core-operands")
         << "only tensors or only memrefs, found both";
}

void ReduceWindowOp::build(OpBuilder &b, OperationState &state,
                           Combiner combiner, Value input, ValueRange outs) {
  state.addOperands(input);
  state.addOperands(outs);
  if (isa<TensorType>(input.getType()))
    state.addTypes(outs.getTypes());
  auto &properties = state.getOrAddProperties<Properties>();
  properties.combiner = b.getAttr<CombinerAttr>(combiner);
  properties.operandSegmentSizes = {1, static_cast<int32_t>(outs.size())};
  Type element = getElementTypeOrSelf(input);
  setIdentity(*state.addRegion(), state.location, element);
  setIdentity(*state.addRegion(), state.location, {element, b.getIndexType()});
}

void ReduceWindowOp::setGeometry(const Geometry &geometry) {
  struct MixedList {
    SmallVector<Value> values;
    SmallVector<int64_t> constants;
    void add(Int x) {
      constants.push_back(x.constantOr(ShapedType::kDynamic));
      if (x.getValue())
        values.push_back(x.getValue());
    }
  } window, strides, dilations, pads;
  IRBuilder b(getLoc(), *this);
  SmallVector<Value> tile;
  for (const AxisGeometry &axis : geometry.axes) {
    if (axis.tile)
      for (Int x : {axis.tile->inputOrigin, axis.tile->wholeInput,
                    axis.tile->outputOrigin, axis.tile->wholeOutput})
        tile.push_back(x.get(b));
    if (axis.bins)
      continue;
    window.add(axis.window);
    strides.add(axis.stride);
    dilations.add(axis.dilation);
    pads.add(axis.padLow);
    pads.add(axis.padHigh);
  }
  setDims(geometry.dims);
  setBins(geometry.axes.front().bins);
  setOverhang(geometry.axes.front().overhang);
  setStaticWindow(window.constants);
  setStaticStrides(strides.constants);
  setStaticDilations(dilations.constants);
  setStaticPads(pads.constants);
  getWindowMutable().assign(window.values);
  getStridesMutable().assign(strides.values);
  getDilationsMutable().assign(dilations.values);
  getPadsMutable().assign(pads.values);
  getTileMutable().assign(tile);
}

Type ReduceWindowOp::getAccumulatorType() {

  return getPrologue().front().getTerminator()->getOperand(0).getType();
}

Geometry ReduceWindowOp::getGeometry(Evaluator &evaluator) {
  auto read = [&](ArrayRef<int64_t> constants, ValueRange values) {
    return llvm::map_to_vector(
        getMixedValues(constants, values, getContext()),
        [&](OpFoldResult x) { return evaluator.getInt(x); });
  };
  auto window = read(getStaticWindow(), getWindow());
  auto strides = read(getStaticStrides(), getStrides());
  auto dilations = read(getStaticDilations(), getDilations());
  auto pads = read(getStaticPads(), getPads());

  Geometry geometry;
  geometry.dims.assign(getDims().begin(), getDims().end());
  geometry.outputShape = evaluator.getDims(getOutput());
  for (auto [i, dim] : llvm::enumerate(getDims())) {
    Int input = evaluator.getDim(getInput(), dim);
    Int output = geometry.outputShape[dim];
    std::optional<TilePlace> tile;
    if (!getTile().empty()) {
      auto get = [&, first = 4 * i](size_t field) {
        return evaluator.getInt(getTile()[first + field]);
      };
      tile = {get(0), get(1), get(2), get(3)};
    }
    geometry.axes.push_back(
        getBins() ? AxisGeometry::getBins(input, output, tile)
                  : AxisGeometry{input, output, window[i], strides[i],
                                 dilations[i], pads[2 * i], pads[2 * i + 1],
                                 getOverhang(), /*bins=*/false, tile});
  }
  return geometry;
}

static LogicalResult checkWindowsFit(Evaluator &evaluator,
                                     const AxisGeometry &axis, int64_t index) {
  if (failed(checkWindow(evaluator, axis, index, /*leastWindow=*/0)))
    return failure();
  // Where the pads are too small for an empty window, the emitters rely on
  // that.
  bool needsInput = axis.hasBorder() && !axis.mayHaveEmptyWindows();
  if (failed(checkExtent(evaluator, select(axis.output == 0, 1, axis.input),
                         needsInput ? 1 : 0, "input-size", "an input size",
                         index)))
    return failure();
  AxisGeometry whole = axis;
  whole.overhang = false;
  Int limit = countWindows(whole);
  if (axis.overhang)
    limit = max(limit, ceilDiv(axis.input + axis.padLow, axis.stride));
  return evaluator.require(
      (axis.output <= limit) | (axis.window == 0), "core-windows",
      "at most {} windows on spatial axis {}, found an output size of {}",
      {limit, index, axis.output});
}

static LogicalResult checkBinsFit(Evaluator &evaluator,
                                  const AxisGeometry &axis, int64_t index) {
  TilePlace place = axis.getPlace();
  if (failed(checkBins(evaluator, place.wholeInput, place.wholeOutput, index)))
    return failure();
  Int last = axis.output - 1;
  Bool fits =
      Interval{0, place.wholeOutput - last}.contains(place.outputOrigin) &
      Interval{0, place.wholeInput}.contains(place.inputOrigin) &
      (axis.getStart(0) >= 0) &
      (axis.getStart(last) + axis.getTapsInInput(last).end <= axis.input);
  return evaluator.require(
      fits | !axis.tile, "core-windows",
      "the bins of a tile to lie in its input on spatial axis {}", {index});
}

LogicalResult ReduceWindowOp::checkGeometry(Evaluator &evaluator) {
  Geometry geometry = getGeometry(evaluator);
  for (auto [i, axis] : llvm::enumerate(geometry.axes))
    if (failed((axis.bins ? checkBinsFit : checkWindowsFit)(
            evaluator, axis, static_cast<int64_t>(i))))
      return failure();
  Extents windows;
  for (const AxisGeometry &axis : geometry.axes)
    windows.push_back(max(axis.window, 1));
  if (failed(checkProduct(evaluator, windows, "the window's extents")))
    return failure();

  auto differs = [&](Value array, int64_t dim) {
    Int expected = geometry.outputShape[dim];
    Int found = evaluator.getDim(array, dim);
    return failed(evaluator.require(
        found == expected, "core-shapes",
        "the output's size {} on dimension {} of the other operands, found {}",
        {expected, dim, found}));
  };
  for (int64_t dim :
       llvm::seq(cast<ShapedType>(getInput().getType()).getRank()))
    if ((!llvm::is_contained(getDims(), dim) && differs(getInput(), dim)) ||
        (getIndices() && differs(getIndices(), dim)))
      return failure();
  return success();
}

static LogicalResult verifyLists(ReduceWindowOp op, int64_t rank) {
  ArrayRef<int64_t> dims = op.getDims();
  if (dims.empty() || dims.size() > 8 || dims.front() < 0 ||
      dims.back() >= rank || !llvm::is_sorted(dims) ||
      llvm::adjacent_find(dims) != dims.end())
    return emitExpected(op, "core-dims")
           << "1 to 8 increasing dimensions below " << rank << ", found ["
           << dims << "]";
  auto has = [&](ArrayRef<int64_t> constants, ValueRange values, size_t each) {
    return constants.size() == (op.getBins() ? 0 : each * dims.size()) &&
           values.size() == static_cast<size_t>(
                                llvm::count(constants, ShapedType::kDynamic));
  };
  if (!has(op.getStaticWindow(), op.getWindow(), 1) ||
      !has(op.getStaticStrides(), op.getStrides(), 1) ||
      !has(op.getStaticDilations(), op.getDilations(), 1) ||
      !has(op.getStaticPads(), op.getPads(), 2))
    return emitExpected(op, "core-dims") << "bins, or a window, a stride, a "
                                            "dilation and two pads for each of "
                                         << dims.size() << " dimensions";
  if (!op.getTile().empty() && op.getTile().size() != 4 * dims.size())
    return emitExpected(op, "core-dims") << "four values in 'tile' for each of "
                                         << dims.size() << " dimensions";
  return success();
}

LogicalResult ReduceWindowOp::verify() {
  int64_t rank = cast<ShapedType>(getInput().getType()).getRank();
  if (getOuts().empty() || getOuts().size() > 2)
    return emitExpected(*this, "core-operands")
           << "an output and optional indices in outs, found "
           << getOuts().size() << " operands";
  for (Value out : getOuts())
    if (cast<ShapedType>(out.getType()).getRank() != rank)
      return emitExpected(*this, "core-shapes")
             << "outs of rank " << rank << ", found " << out.getType();
  if (getIndices() &&
      (!getElementTypeOrSelf(getIndices()).isSignlessInteger(64) ||
       isSum(getCombiner()) || getAccumulate() || getPadValue()))
    return emitExpected(*this, "core-indices")
           << "indices of type i64, on a minimum or maximum without "
              "'accumulate' or 'pad_value'";
  if (getTies() && isSum(getCombiner()))
    return emitExpected(*this, "core-indices")
           << "'ties' on a minimum or maximum only";
  if (failed(verifySameKind(*this)) || failed(verifyLists(*this, rank)))
    return failure();
  Evaluator evaluator(*this);
  return checkGeometry(evaluator);
}

/// Verifies a region. Returns the type that it makes of
/// `arguments[0]`.
static FailureOr<Type> verifyScalarRegion(Operation *op, Region &region,
                                          StringRef name,
                                          ArrayRef<Type> arguments) {

  Block &block = region.front();
  if (!llvm::equal(block.getArgumentTypes(), arguments) ||
      !isa<YieldOp>(block.back()))
    return emitExpected(op, "core-region")
           << "the " << name << " to take (" << arguments
           << ") and to end in pool.yield";
  for (Operation &inner : block.without_terminator()) {
    auto position = dyn_cast<PositionOp>(inner);
    bool isLookup =
        isa<tensor::ExtractOp, memref::LoadOp>(inner) ||
        (position &&
         position.getDim() <
             static_cast<uint64_t>(
                 cast<ShapedType>(op->getOperand(0).getType()).getRank()));
    if (!isScalarComputation(&inner) && !(isLookup && name == "epilogue"))
      return emitExpected(op, "core-region")
             << "only elementwise ops on scalars in the " << name << ", found '"
             << inner.getName() << "'";
  }
  return block.back().getOperand(0).getType();
}

LogicalResult ReduceWindowOp::verifyRegions() {
  Type input = getElementTypeOrSelf(getInput());
  Type output = getElementTypeOrSelf(getOutput());
  if (failed(verifyScalarRegion(*this, getPrologue(), "prologue", input)))
    return failure();
  Type accumulator = getAccumulatorType();
  FailureOr<Type> result =
      verifyScalarRegion(*this, getEpilogue(), "epilogue",
                         {accumulator, IndexType::get(getContext())});
  if (failed(result))
    return failure();

  for (Type type : {input, accumulator, output})
    if (!isCoreType(type))
      return emitExpected(*this, "core-types")
             << "floats or signless integers of 8, 16, 32 or 64 bits, found "
             << type;
  if (isFloatCombiner(getCombiner()) != isa<FloatType>(accumulator))
    return emitExpected(*this, "core-types")
           << "a combiner for " << accumulator << ", found "
           << stringifyCombiner(getCombiner());
  auto differs = [&](StringRef what, Type expected, Type found) {
    if (expected != found)
      emitExpected(*this, "core-types")
          << what << " of type " << expected << ", found " << found;
    return expected != found;
  };
  return failure(
      differs("output elements", *result, output) ||
      (getAccumulate() && differs("output elements", accumulator, output)) ||
      (getPadValue() &&
       differs("a pad value", accumulator, getPadValue().getType())));
}

void ReduceWindowOp::getEffects(Effects &effects) {
  getDestinationEffects(*this, getAccumulate(), effects);
}

LogicalResult
ReduceWindowOp::reifyResultShapes(OpBuilder &b,
                                  ReifiedRankedShapedTypeDims &shapes) {
  return reifyDestinations(*this, b, shapes);
}

LogicalResult ScatterOp::checkGeometry(Evaluator &evaluator) {
  Extents sizes = evaluator.getDims(getInput());
  for (int64_t dim : llvm::seq<int64_t>(0, static_cast<int64_t>(sizes.size())))
    for (Value array : {Value(getIndices()), Value(getOutput())}) {
      if (array != getIndices() && llvm::is_contained(getDims(), dim))
        continue;
      Int found = evaluator.getDim(array, dim);
      if (failed(evaluator.require(found == sizes[dim], "core-shapes",
                                   "the input's size {} on dimension {} of the "
                                   "other operands, found {}",
                                   {sizes[dim], dim, found})))
        return failure();
    }
  return success();
}

LogicalResult ScatterOp::verify() {
  auto input = cast<ShapedType>(getInput().getType());
  for (Type type : getOperandTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    if (cast<ShapedType>(type).getRank() != input.getRank() ||
        (memref && !memref.getLayout().isIdentity()))
      return emitExpected(*this, "core-shapes")
             << "row-major operands of rank " << input.getRank() << ", found "
             << type;
  }
  Type element = input.getElementType();
  if (!isCoreType(element) || getElementTypeOrSelf(getOutput()) != element ||
      !getElementTypeOrSelf(getIndices()).isSignlessInteger(64))
    return emitExpected(*this, "core-types")
           << "i64 indices, and one float or signless integer type in the "
              "input "
              "and the output";
  ArrayRef<int64_t> dims = getDims();
  if (dims.empty() || dims.front() < 0 || dims.back() >= input.getRank() ||
      dims.front() > dims.back() ||
      !llvm::equal(dims, llvm::seq_inclusive(dims.front(), dims.back())))
    return emitExpected(*this, "core-dims")
           << "neighbouring dimensions below " << input.getRank() << ", found ["
           << dims << "]";
  Evaluator evaluator(*this);
  return success(succeeded(verifySameKind(*this)) &&
                 succeeded(checkGeometry(evaluator)));
}

void ScatterOp::getEffects(Effects &effects) {
  getDestinationEffects(*this, /*readsDestination=*/false, effects);
}

LogicalResult
ScatterOp::reifyResultShapes(OpBuilder &b,
                             ReifiedRankedShapedTypeDims &shapes) {
  return reifyDestinations(*this, b, shapes);
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

} // namespace mlir::pool
