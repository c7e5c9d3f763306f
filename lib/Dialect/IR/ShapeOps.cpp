// Verifiers and folders of the shape ops.

#include "Dialect/IR/FrontGeometry.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::pool {

static LogicalResult verifyExtentCount(Operation *op, Value shape,
                                       StringRef what, int64_t expected) {
  int64_t size = cast<ShapeType>(shape.getType()).getSize();
  if (size == expected)
    return success();
  return emitExpected(op, "shape-size")
         << what << " of " << expected << " extents, found " << shape.getType();
}

/// The attribute that holds `extents`, or null unless all are constants.
static DenseI64ArrayAttr getShapeAttr(MLIRContext *context,
                                      ArrayRef<Int> extents) {
  SmallVector<int64_t> values;
  for (Int extent : extents) {
    std::optional<int64_t> value = extent.getConstant();
    if (!value)
      return {};
    values.push_back(*value);
  }
  return DenseI64ArrayAttr::get(context, values);
}

LogicalResult ConstShapeOp::verify() {
  return verifyExtentCount(*this, getResult(), "a result",
                           getValuesAttr().size());
}

OpFoldResult ConstShapeOp::fold(FoldAdaptor) { return getValuesAttr(); }

LogicalResult MakeShapeOp::verify() {
  return verifyExtentCount(*this, getResult(), "a result",
                           (*this)->getNumOperands());
}

OpFoldResult MakeShapeOp::fold(FoldAdaptor adaptor) {
  Extents extents;
  for (Attribute extent : adaptor.getExtents()) {
    auto constant = dyn_cast_if_present<IntegerAttr>(extent);
    extents.push_back(constant ? constant.getInt() : Int::unknown());
  }
  return getShapeAttr(getContext(), extents);
}

LogicalResult ExtentOp::verify() {
  int64_t size = getShape().getType().getSize();
  if (getPosition() < static_cast<uint64_t>(size))
    return success();
  return emitExpected(*this, "extent-position")
         << "a position from 0 to " << size - 1 << ", found "
         << getPositionAttr().getInt();
}

OpFoldResult ExtentOp::fold(FoldAdaptor adaptor) {
  if (auto shape = dyn_cast_if_present<DenseI64ArrayAttr>(adaptor.getShape()))
    return getAsIndexOpFoldResult(getContext(), shape[getPosition()]);
  if (auto made = getShape().getDefiningOp<MakeShapeOp>())
    return made.getExtents()[getPosition()];
  return {};
}

static FailureOr<Extents> computeExtents(Operation *op, Evaluator &evaluator,
                                         ArrayRef<Extents> operands);

OpFoldResult detail::foldShapeArithmetic(ShapeArithmeticInterface op,
                                         ArrayRef<Attribute> operands) {
  SmallVector<Extents> extents;
  for (Attribute operand : operands) {
    auto shape = dyn_cast_if_present<DenseI64ArrayAttr>(operand);
    if (!shape)
      return {};
    extents.emplace_back(shape.asArrayRef());
  }
  Evaluator silent;
  FailureOr<Extents> result = computeExtents(op, silent, extents);
  if (failed(result))
    return {};
  return getShapeAttr(op.getContext(), *result);
}

LogicalResult detail::verifyShapeArithmetic(ShapeArithmeticInterface op) {
  Evaluator evaluator(op);
  return computeExtents(op, evaluator);
}

/// Applies `compute` to each pair of extents that `check` accepts.
static FailureOr<Extents>
mapExtents(Evaluator &evaluator, ArrayRef<Extents> operands,
           function_ref<Int(Int, Int)> compute,
           LogicalResult (*check)(Evaluator &, Int, Int) = nullptr) {
  Extents result;
  for (auto [lhs, rhs] : llvm::zip_equal(operands[0], operands[1])) {
    for (Int extent : {lhs, rhs})
      if (failed(evaluator.require(
              (extent >= -kMaxExtent) & (extent <= kMaxExtent), "overflow",
              "extents from -2^48 to 2^48, found {}", {extent})))
        return failure();
    if (check && failed(check(evaluator, lhs, rhs)))
      return failure();
    result.push_back(compute(lhs, rhs));
  }
  return result;
}

static LogicalResult checkFactors(Evaluator &evaluator, Int lhs, Int rhs) {
  auto magnitude = [](Int x) { return max(max(x, 0 - x), 1); };
  return checkProduct(evaluator, {magnitude(lhs), magnitude(rhs)},
                      "the extents");
}

static LogicalResult checkDivision(Evaluator &evaluator, Int lhs, Int rhs) {
  return evaluator.require((lhs >= 0) & (rhs >= 1), "shape-division",
                           "a dividend of at least 0 and a divisor of at least "
                           "1, found {} and {}",
                           {lhs, rhs});
}

/// Powers and logarithms are computed by a binary search in these steps, which
/// add up to any exponent that an extent can have. A shift would be shorter,
/// but the manifest of a GPU bundle has none to the left.
static constexpr int64_t kExponentSteps[] = {32, 16, 8, 4, 2, 1};

static FailureOr<Extents> computePowersOfTwo(Evaluator &evaluator,
                                             ArrayRef<Int> exponents) {
  Extents powers;
  for (Int rest : exponents) {
    if (failed(evaluator.require(
            (rest >= 0) & (rest <= llvm::Log2_64(kMaxExtent)), "shape-exponent",
            "an exponent from 0 to 48, found {}", {rest})))
      return failure();
    Int power = 1;
    for (int64_t step : kExponentSteps) {
      Bool takesStep = rest >= step;
      power = power * select(takesStep, int64_t(1) << step, 1);
      rest = rest - select(takesStep, step, 0);
    }
    powers.push_back(power);
  }
  return powers;
}

static FailureOr<Extents>
computeLogarithms(Evaluator &evaluator, ArrayRef<Int> extents, bool roundsUp) {
  Extents logarithms;
  for (Int extent : extents) {
    if (failed(evaluator.require(
            (extent >= 1) & (extent <= kMaxExtent), "shape-exponent",
            "the logarithm of an extent from 1 to 2^48, found {}", {extent})))
      return failure();
    // For x from 1 up, ceil(log2(x)) is floor(log2(2x - 1)).
    Int rest = roundsUp ? 2 * extent - 1 : extent;
    Int logarithm = 0;
    for (int64_t step : kExponentSteps) {
      Bool takesStep = rest >= int64_t(1) << step;
      logarithm = logarithm + select(takesStep, step, 0);
      rest = select(takesStep, rest / (int64_t(1) << step), rest);
    }
    logarithms.push_back(logarithm);
  }
  return logarithms;
}

LogicalResult SamePadOp::verify() {
  int64_t axes = getSize().getType().getSize();
  for (Value shape : getOperands())
    if (failed(verifyExtentCount(*this, shape, "operands", axes)))
      return failure();
  if (failed(verifyExtentCount(*this, getResult(), "a result", 2 * axes)))
    return failure();
  return detail::verifyShapeArithmetic(*this);
}

OpFoldResult SamePadOp::fold(FoldAdaptor adaptor) {
  return detail::foldShapeArithmetic(*this, adaptor.getOperands());
}

static FailureOr<Extents> computeSamePad(SamePadOp op, Evaluator &evaluator,
                                         ArrayRef<Extents> operands) {
  Extents pads;
  for (auto [i, size] : llvm::enumerate(operands[0])) {
    AxisGeometry axis{size, Int::unknown(), operands[1][i], operands[2][i]};
    if (op.getDilation())
      axis.dilation = operands[3][i];
    if (failed(checkExtent(evaluator, size, 1, "input-size", "an input size",
                           i)) ||
        failed(checkWindow(evaluator, axis, i)))
      return failure();
    auto [low, high] = getSamePads(axis, op.getLower());
    pads.append({low, high});
  }
  return pads;
}

static FailureOr<Extents> computeExtents(Operation *op, Evaluator &evaluator,
                                         ArrayRef<Extents> operands) {
  if (isa<AddShapeOp>(op))
    return mapExtents(evaluator, operands, std::plus<>());
  if (isa<SubShapeOp>(op))
    return mapExtents(evaluator, operands, std::minus<>());
  if (isa<MulShapeOp>(op))
    return mapExtents(evaluator, operands, std::multiplies<>(), checkFactors);
  if (isa<DivFloorShapeOp>(op))
    return mapExtents(evaluator, operands, std::divides<>(), checkDivision);
  if (isa<DivCeilShapeOp>(op))
    return mapExtents(evaluator, operands, ceilDiv, checkDivision);
  if (isa<ModShapeOp>(op))
    return mapExtents(evaluator, operands, std::modulus<>(), checkDivision);
  if (isa<MinShapeOp>(op))
    return mapExtents(evaluator, operands, min);
  if (isa<MaxShapeOp>(op))
    return mapExtents(evaluator, operands, max);
  if (isa<Exp2ShapeOp>(op))
    return computePowersOfTwo(evaluator, operands[0]);
  if (isa<Log2FloorShapeOp, Log2CeilShapeOp>(op))
    return computeLogarithms(evaluator, operands[0],
                             /*roundsUp=*/isa<Log2CeilShapeOp>(op));
  return computeSamePad(cast<SamePadOp>(op), evaluator, operands);
}

FailureOr<Extents> computeExtents(ShapeArithmeticInterface op,
                                  Evaluator &evaluator) {
  return computeExtents(
      op, evaluator, llvm::map_to_vector(op->getOperands(), [&](Value shape) {
        return evaluator.getExtents(shape);
      }));
}

} // namespace mlir::pool
