// Rewrites of the front ops that keep every value.

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/Interpret.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

#include <deque>

namespace mlir::pool {

/// Folding stops at tensors of this many elements, and at this many taps in
/// all.
static constexpr int64_t kMaxFoldedElements = 1024;
static constexpr int64_t kMaxFoldedTaps = 1 << 16;

static bool isConstant(Value value) {
  return matchPattern(value, m_Constant());
}

/// The geometry of `op` if its shapes and zero points are constants. Otherwise
/// a rewrite would lose their run-time checks.
static FailureOr<Geometry> getConstantGeometry(FrontOpInterface op) {
  for (Value operand : op->getOperands())
    if (!isa<TensorType>(operand.getType()) && !isConstant(operand))
      return failure();
  Evaluator silent;
  return computeGeometry(op, silent);
}

static bool isAverage(Operation *op) {
  return isa<AvgPoolOp, AvgPoolToSizeOp>(op);
}

/// The input's and the output's zero point, each of which may be null.
static std::pair<Value, Value> getZeroPoints(Operation *op) {
  if (auto average = dyn_cast<AvgPoolOp>(op))
    return {average.getInputZp(), average.getOutputZp()};
  if (auto average = dyn_cast<AvgPoolToSizeOp>(op))
    return {average.getInputZp(), average.getOutputZp()};
  return {};
}

static LogicalResult dropUnusedIndices(FrontOpInterface op,
                                       PatternRewriter &rewriter) {
  if (op->getNumResults() != 2 || !op->getResult(1).use_empty())
    return failure();
  OperationState state(op.getLoc(), op->getName(), op->getOperands(),
                       op->getResult(0).getType(), op->getAttrs());
  rewriter.replaceOp(op, {rewriter.create(state)->getResult(0), Value()});
  return success();
}

static LogicalResult removeUnitWindow(FrontOpInterface op,
                                      PatternRewriter &rewriter) {
  FailureOr<Geometry> geometry = getConstantGeometry(op);
  auto isUnit = [](const AxisGeometry &axis) {
    if (axis.bins)
      return (axis.input == axis.output).isTrue();
    return axis.window.is(1) && axis.stride.is(1) && axis.padLow.is(0) &&
           axis.padHigh.is(0);
  };
  if (failed(geometry) || op->getNumResults() != 1 ||
      !llvm::all_of(geometry->axes, isUnit))
    return failure();

  auto [inputZeroPoint, outputZeroPoint] = getZeroPoints(op);
  auto average = dyn_cast<AvgPoolOp>(*op);
  if (!(readZeroPoint(inputZeroPoint) == readZeroPoint(outputZeroPoint))
           .isTrue() ||
      (average && average.getDivisor().value_or(1) != 1))
    return failure();

  // A cast to a more static type would stand where the op has a run-time check.
  auto type = cast<TensorType>(op->getResult(0).getType());
  if (type.hasRank() &&
      !tensor::preservesStaticInformation(type, op.getInput().getType()))
    return failure();
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op.getLoc(), type, op.getInput()));
  return success();
}

/// Replaces `op` with an `OpT` that has the options which the two share.
template <typename OpT>
static void replaceKeepingOptions(FrontOpInterface op,
                                  ArrayRef<SmallVector<int64_t>> shapes,
                                  PatternRewriter &rewriter) {
  SmallVector<Value> operands = {op.getInput()};
  for (ArrayRef<int64_t> shape : shapes)
    operands.push_back(ConstShapeOp::create(rewriter, op.getLoc(), shape));
  NamedAttrList attributes(op->getDiscardableAttrDictionary());
  for (StringRef name : {"channels_first", "ignore_nan", "acc_type"})
    if (Attribute option = op->getAttr(name))
      attributes.set(name, option);

  if (isAverage(op)) {
    SmallVector<int32_t> segments(operands.size(), 1);
    if (OpT::template hasTrait<WindowOpInterface::Trait>())
      segments.push_back(/*dilation=*/0);
    auto [inputZeroPoint, outputZeroPoint] = getZeroPoints(op);
    for (Value zeroPoint : {inputZeroPoint, outputZeroPoint}) {
      segments.push_back(zeroPoint ? 1 : 0);
      operands.append(segments.back(), zeroPoint);
    }
    attributes.set("operandSegmentSizes",
                   rewriter.getDenseI32ArrayAttr(segments));
  }
  rewriter.replaceOpWithNewOp<OpT>(op, op->getResultTypes(), operands,
                                   attributes.getAttrs());
}

template <typename ToSizeOp>
static LogicalResult makeGlobal(FrontOpInterface op,
                                PatternRewriter &rewriter) {
  auto average = dyn_cast<AvgPoolOp>(*op);
  FailureOr<Geometry> geometry = getConstantGeometry(op);
  auto coversInput = [&](const AxisGeometry &axis) {
    Int counted = average && average.getCountIncludePad()
                      ? axis.countTapsInPaddedInput(0)
                      : axis.input;
    return axis.output.is(1) &&
           (axis.getTapsInInput(0).size() == axis.input).isTrue() &&
           (counted == axis.input).isTrue();
  };
  if (failed(geometry) || (average && average.getDivisor()) ||
      !llvm::all_of(geometry->axes, coversInput))
    return failure();
  replaceKeepingOptions<ToSizeOp>(
      op, SmallVector<int64_t>(geometry->axes.size(), 1), rewriter);
  return success();
}

template <typename WindowOp>
static LogicalResult makeWindow(FrontOpInterface op,
                                PatternRewriter &rewriter) {
  FailureOr<Geometry> geometry = getConstantGeometry(op);
  if (failed(geometry) ||
      llvm::all_of(geometry->axes,
                   [](const AxisGeometry &axis) { return axis.output.is(1); }))
    return failure();
  SmallVector<int64_t> kernel;
  for (const AxisGeometry &axis : geometry->axes) {
    if (!(axis.input % axis.output).is(0))
      return failure();
    kernel.push_back((axis.input / axis.output).constantOr(0));
  }
  replaceKeepingOptions<WindowOp>(
      op, {kernel, kernel, SmallVector<int64_t>(2 * kernel.size(), 0)},
      rewriter);
  return success();
}

static bool isSmall(ArrayRef<Int> factors, int64_t limit) {
  Int total = 1;
  return llvm::all_of(factors, [&](Int factor) {
    total = total * min(factor, limit + 1);
    return (total <= limit).isTrue() && !total.is(0);
  });
}

/// The constant `value` as a dense attribute, or null if it has none or a large
/// one.
static DenseElementsAttr getSmallConstant(Value value) {
  Attribute constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return {};
  if (auto shape = dyn_cast<DenseI64ArrayAttr>(constant))
    return Builder(value.getContext()).getI64TensorAttr(shape);
  if (isa<IntegerAttr>(constant))
    return DenseElementsAttr::get(RankedTensorType::get({}, value.getType()),
                                  constant);
  auto dense = dyn_cast<DenseElementsAttr>(constant);
  return dense && isSmall(Extents(dense.getType().getShape()),
                          kMaxFoldedElements)
             ? dense
             : nullptr;
}

static LogicalResult foldConstantInput(FrontOpInterface op,
                                       PatternRewriter &rewriter) {
  // `arith.constant` is meant for signless integers.
  if (!isConstant(op.getInput()) ||
      !op.getInput().getType().getElementType().isSignlessIntOrFloat())
    return failure();
  FailureOr<Geometry> geometry = getConstantGeometry(op);
  if (failed(geometry) || geometry->outputShape.empty() ||
      !isSmall(geometry->outputShape, kMaxFoldedElements) ||
      !isSmall({product(geometry->outputShape), geometry->getWindowVolume()},
               kMaxFoldedTaps))
    return failure();

  std::deque<std::vector<char>> storage;
  auto allocate = [&](Type element, ArrayRef<int64_t> shape) {
    reference::Array array{element, SmallVector<int64_t>(shape)};
    array.data =
        storage.emplace_back(array.getSize() * array.getElementBytes()).data();
    return array;
  };
  SmallVector<reference::Array> operands, results;
  for (Value operand : op->getOperands()) {
    DenseElementsAttr constant = getSmallConstant(operand);
    if (!constant)
      return failure();
    operands.push_back(
        allocate(constant.getElementType(), constant.getType().getShape()));
    // A splat stores only one element.
    for (auto [i, byte] : llvm::enumerate(storage.back()))
      byte = constant.getRawData()[i % constant.getRawData().size()];
  }
  SmallVector<int64_t> shape = getStaticShape(geometry->outputShape);
  for (Type type : op->getResultTypes())
    results.push_back(allocate(getElementTypeOrSelf(type), shape));
  if (llvm::errorToBool(interpret(op, operands, results)))
    return failure();

  SmallVector<Value> values;
  for (auto [array, type] : llvm::zip_equal(results, op->getResultTypes())) {
    auto folded = DenseElementsAttr::getFromRawBuffer(
        RankedTensorType::get(shape, array.element),
        storage[operands.size() + values.size()]);
    values.push_back(arith::ConstantOp::create(rewriter, op.getLoc(), folded));
    if (type != folded.getType())
      values.back() =
          tensor::CastOp::create(rewriter, op.getLoc(), type, values.back());
  }
  rewriter.replaceOp(op, values);
  return success();
}

using Rewrite = LogicalResult (*)(FrontOpInterface, PatternRewriter &);

static LogicalResult applyFirst(FrontOpInterface op, PatternRewriter &rewriter,
                                ArrayRef<Rewrite> rewrites) {
  return success(llvm::any_of(rewrites, [&](Rewrite rewrite) {
    return succeeded(rewrite(op, rewriter));
  }));
}

LogicalResult MaxPoolOp::canonicalize(MaxPoolOp op, PatternRewriter &rewriter) {
  return applyFirst(op, rewriter,
                    {dropUnusedIndices, removeUnitWindow, foldConstantInput,
                     makeGlobal<MaxPoolToSizeOp>});
}

LogicalResult AvgPoolOp::canonicalize(AvgPoolOp op, PatternRewriter &rewriter) {
  return applyFirst(
      op, rewriter,
      {removeUnitWindow, foldConstantInput, makeGlobal<AvgPoolToSizeOp>});
}

LogicalResult MaxPoolToSizeOp::canonicalize(MaxPoolToSizeOp op,
                                            PatternRewriter &rewriter) {
  return applyFirst(op, rewriter,
                    {dropUnusedIndices, removeUnitWindow, foldConstantInput,
                     makeWindow<MaxPoolOp>});
}

LogicalResult AvgPoolToSizeOp::canonicalize(AvgPoolToSizeOp op,
                                            PatternRewriter &rewriter) {
  return applyFirst(
      op, rewriter,
      {removeUnitWindow, foldConstantInput, makeWindow<AvgPoolOp>});
}

LogicalResult LpPoolOp::canonicalize(LpPoolOp op, PatternRewriter &rewriter) {
  return foldConstantInput(op, rewriter);
}

LogicalResult MaxUnpoolOp::canonicalize(MaxUnpoolOp op,
                                        PatternRewriter &rewriter) {
  return foldConstantInput(op, rewriter);
}

} // namespace mlir::pool
