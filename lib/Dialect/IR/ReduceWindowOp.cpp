// The builder, the geometry and the verifier of `pool.reduce_window`.

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "pool/Dialect/IR/Geometry.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

void ReduceWindowOp::build(OpBuilder &b, OperationState &state,
                           Combiner combiner, ValueRange inputs,
                           ValueRange outs) {
  Value input = inputs.front();
  state.addOperands(inputs);
  state.addOperands(outs);
  if (isa<TensorType>(input.getType()))
    state.addTypes(outs.getTypes());
  auto &properties = state.getOrAddProperties<Properties>();
  properties.combiner = b.getAttr<CombinerAttr>(combiner);
  properties.operandSegmentSizes = {static_cast<int32_t>(inputs.size()),
                                    static_cast<int32_t>(outs.size())};
  Type element = getElementTypeOrSelf(input);
  setIdentity(*state.addRegion(), state.location,
              getElementTypes(inputs.getTypes()));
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

static LogicalResult checkSideInputSizes(ReduceWindowOp op,
                                         Evaluator &evaluator) {
  for (auto [number, side] : llvm::drop_begin(llvm::enumerate(op.getInputs())))
    for (int64_t dim : llvm::seq(cast<ShapedType>(side.getType()).getRank())) {
      if (op.isBroadcast(number, dim))
        continue;
      Int expected = evaluator.getDim(op.getInput(), dim);
      Int found = evaluator.getDim(side, dim);
      if (failed(evaluator.require(
              found == expected, "core-shapes",
              "the input's size {} or a static size of 1 on dimension {} of a "
              "side input, found {}",
              {expected, dim, found})))
        return failure();
    }
  return success();
}

LogicalResult ReduceWindowOp::checkGeometry(Evaluator &evaluator) {
  Geometry geometry = getGeometry(evaluator);
  for (auto [i, axis] : llvm::enumerate(geometry.axes))
    if (failed(checkFit(evaluator, axis, static_cast<int64_t>(i))))
      return failure();
  Extents windows;
  for (const AxisGeometry &axis : geometry.axes)
    windows.push_back(max(axis.window, 1));
  if (failed(checkProduct(evaluator, windows, "the window's extents")) ||
      failed(checkIndexType(evaluator, getIndices(), geometry.axes)))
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
  return checkSideInputSizes(*this, evaluator);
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
  if (getInputs().empty())
    return emitExpected(*this, "core-operands") << "an input in ins";
  int64_t rank = cast<ShapedType>(getInput().getType()).getRank();
  if (getOuts().empty() || getOuts().size() > 2)
    return emitExpected(*this, "core-operands")
           << "an output and optional indices in outs, found "
           << getOuts().size() << " operands";
  for (Value side : getSideInputs())
    if (cast<ShapedType>(side.getType()).getRank() != rank)
      return emitExpected(*this, "core-shapes")
             << "side inputs of rank " << rank << ", found " << side.getType();
  for (Value out : getOuts())
    if (cast<ShapedType>(out.getType()).getRank() != rank)
      return emitExpected(*this, "core-shapes")
             << "outs of rank " << rank << ", found " << out.getType();
  if (getIndices() &&
      (!isIndexType(getElementTypeOrSelf(getIndices())) ||
       isSum(getCombiner()) || getAccumulate() || getPadValue()))
    return emitExpected(*this, "core-indices")
           << "indices of type i64 or i32, on a minimum or maximum without "
              "'accumulate' or 'pad_value'";
  if (getTies() && isSum(getCombiner()))
    return emitExpected(*this, "core-indices")
           << "'ties' on a minimum or maximum only";
  if (failed(verifyLists(*this, rank)))
    return failure();
  if (hasWindowPositions(*this) && getBins())
    return emitExpected(*this, "core-indices")
           << "indices of type i64 or i32 with 'bins'";
  Evaluator evaluator(*this);
  return checkGeometry(evaluator);
}

/// Checks a prologue or an epilogue, whose block must have `arguments`, and
/// returns the type that it yields.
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
  SmallVector<Type> inputs = getElementTypes(getInputs().getTypes());
  Type output = getElementTypeOrSelf(getOutput());
  if (failed(verifyScalarRegion(*this, getPrologue(), "prologue", inputs)))
    return failure();
  Type accumulator = getAccumulatorType();
  FailureOr<Type> result =
      verifyScalarRegion(*this, getEpilogue(), "epilogue",
                         {accumulator, IndexType::get(getContext())});
  if (failed(result))
    return failure();

  SmallVector<Type> types = inputs;
  types.append({accumulator, output});
  for (Type type : types)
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

} // namespace mlir::pool
