// Verifiers and shape inference of the front ops.

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/FrontGeometry.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

/// Checks what the attribute `pool.exact_fit` demands.
static LogicalResult checkExactFit(Evaluator &evaluator,
                                   const Geometry &geometry) {
  for (auto [index, axis] : llvm::enumerate(geometry.axes)) {
    Int slack = axis.getSlack();
    if (failed(evaluator.require(
            (slack >= 0) & (slack % axis.stride == 0), "exact-fit",
            "the stride of {} to divide input + pads - kernel on spatial axis "
            "{}, found {}",
            {axis.stride, static_cast<int64_t>(index), slack})))
      return failure();
  }
  return success();
}

template <typename Operands>
static FailureOr<Geometry> computeGeometryOf(FrontOpInterface op,
                                             const Operands &operands,
                                             Evaluator &evaluator) {
  FailureOr<Geometry> geometry = inferGeometry(evaluator, operands);
  if (failed(geometry) ||
      (op->hasAttr(kExactFitAttrName) &&
       failed(checkExactFit(evaluator, *geometry))) ||
      failed(joinResultTypes(evaluator, op, *geometry)))
    return failure();
  if (op->getNumResults() > 1 &&
      failed(checkIndexType(evaluator, op->getResult(1), geometry->axes)))
    return failure();
  return geometry;
}

/// The element type that inference gives the first result.
template <typename Adaptor>
static Type inferElementType(Adaptor adaptor) {
  return getElementTypeOrSelf(adaptor.getInput());
}

/// Unless an `acc_type` names its width, a sum of integers has 64 bits, so that
/// its type does not depend on its window.
static Type inferElementType(SumPoolOp::Adaptor adaptor) {
  Type element = getElementTypeOrSelf(adaptor.getInput());
  if (!element.isInteger() || element.isInteger(64))
    return element;
  return adaptor.getAccType().value_or(
      IntegerType::get(element.getContext(), 64));
}

/// Infers the first result. The indices, if the op has them, have its shape.
template <typename Operands, typename Adaptor>
static LogicalResult
inferOutput(std::optional<Location> location, Adaptor adaptor,
            SmallVectorImpl<ShapedTypeComponents> &shapes) {
  Evaluator evaluator(location);
  FailureOr<Geometry> geometry =
      inferGeometry(evaluator, Operands::from(adaptor));
  if (failed(geometry))
    return failure();
  Type element = inferElementType(adaptor);
  if (geometry->outputShape.empty())
    shapes.emplace_back(element);
  else
    shapes.emplace_back(getStaticShape(geometry->outputShape), element);
  return success();
}

#define POOL_INFER_FROM(OpT, Operands)                                         \
  LogicalResult OpT::inferReturnTypeComponents(                                \
      MLIRContext *, std::optional<Location> location, Adaptor adaptor,        \
      SmallVectorImpl<ShapedTypeComponents> &shapes) {                         \
    return inferOutput<Operands>(location, adaptor, shapes);                   \
  }
POOL_INFER_FROM(MaxPoolOp, WindowOperands)
POOL_INFER_FROM(MinPoolOp, WindowOperands)
POOL_INFER_FROM(AvgPoolOp, WindowOperands)
POOL_INFER_FROM(SumPoolOp, WindowOperands)
POOL_INFER_FROM(LpPoolOp, WindowOperands)
POOL_INFER_FROM(MaxPoolToSizeOp, SizeOperands)
POOL_INFER_FROM(AvgPoolToSizeOp, SizeOperands)
POOL_INFER_FROM(MaxUnpoolOp, SizeOperands)
POOL_INFER_FROM(MaxPoolGradOp, SizeOperands)
POOL_INFER_FROM(AvgPoolGradOp, GradientOperands)
POOL_INFER_FROM(AvgPoolToSizeGradOp, SizeOperands)
POOL_INFER_FROM(LpPoolGradOp, GradientOperands)
POOL_INFER_FROM(MaxUnpoolGradOp, SizeOperands)
#undef POOL_INFER_FROM

/// Checks the type of the result that `op`, a sum of integers, has.
static LogicalResult verifyWidenedType(SumPoolOp op, IntegerType element) {
  Type result = op.getType().getElementType();
  if (!result.isInteger() || !isPoolableType(result) ||
      result.getIntOrFloatBitWidth() < std::min(2 * element.getWidth(), 64U))
    return emitExpected(op, "result-type")
           << "a result of 16, 32 or 64-bit integers that are wider than "
           << element << " or have 64 bits, found " << result;
  if (element.getWidth() == 64) {
    if (result.isUnsignedInteger() != element.isUnsigned())
      return emitExpected(op, "result-type")
             << "a result with the signedness of " << element << ", found "
             << result;
  } else if (result.isUnsignedInteger() &&
             (!element.isUnsigned() || op.getInputZp())) {
    return emitExpected(op, "result-type")
           << "a signed result, since a sum of signed integers or with an "
              "input_zp may be negative, found "
           << result;
  }
  return success();
}

LogicalResult verifyAttributesAndResultType(Operation *op) {
  // A misspelled option would otherwise be ignored, and change the result.
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (!attribute.getName().strref().contains('.'))
      return emitExpected(op, "attribute")
             << "only the op's own attributes or ones with a dialect prefix, "
             << "found '" << attribute.getName().strref() << "'";

  Type element = getElementTypeOrSelf(op->getOperand(0));
  if (auto sum = dyn_cast<SumPoolOp>(op); sum && element.isInteger())
    return verifyWidenedType(sum, cast<IntegerType>(element));
  Type resultElement = getElementTypeOrSelf(op->getResult(0));
  if (resultElement != element)
    return emitExpected(op, "result-type")
           << "a result with the input's elements of type " << element
           << ", found " << resultElement;
  return success();
}

/// Checks what every front op requires. `allowed` names the element types that
/// this op takes, for the error message.
static LogicalResult verifyFrontOp(FrontOpInterface op, bool isAllowedType,
                                   StringRef allowed) {
  Type element = op.getInput().getType().getElementType();
  if (!isPoolableType(element) || !isAllowedType)
    return emitExpected(op, "element-type")
           << "elements of type f64, f32, f16, bf16, f8E4M3FN" << allowed
           << ", found " << element;
  Evaluator evaluator(op);
  return success(succeeded(verifyAttributesAndResultType(op)) &&
                 succeeded(computeGeometry(op, evaluator)));
}

static LogicalResult verifyAnyType(FrontOpInterface op) {
  return verifyFrontOp(op, true,
                       ", f8E5M2 or an integer of 8, 16, 32 or 64 bits");
}

static LogicalResult verifyFloats(FrontOpInterface op) {
  return verifyFrontOp(op,
                       isa<FloatType>(op.getInput().getType().getElementType()),
                       " or f8E5M2");
}

static LogicalResult verifyDivisor(FrontOpInterface op, IntegerAttr attribute) {
  int64_t divisor = attribute ? attribute.getInt() : 1;
  if (isa<IntegerType>(op.getInput().getType().getElementType()) &&
      (divisor < 1 || !llvm::isInt<32>(divisor)))
    return emitExpected(op, "divisor")
           << "a divisor from 1 to 2^31-1 on integers, found " << divisor;
  if (divisor == 0)
    return emitExpected(op, "divisor") << "a nonzero divisor, found 0";
  return success();
}

static LogicalResult verifyLp(FrontOpInterface op, const APFloat &p) {
  if (!p.isFiniteNonZero() || p.isNegative())
    return emitExpected(op, "exponent")
           << "a finite p above 0, found " << p.convertToDouble();
  return verifyFloats(op);
}

/// Checks the options of a sum or an average of floats.
template <typename OpT>
static LogicalResult verifyFloatSum(OpT op) {
  Type element = op.getInput().getType().getElementType();
  if (op.getInputZp() || op.getOutputZp())
    return emitExpected(op, "zero-point")
           << "zero points on integers only, found them on " << element;
  Type accumulator = op.getAccType().value_or(Type());
  if (accumulator &&
      (!isa<Float16Type, Float32Type, Float64Type>(accumulator) ||
       accumulator.getIntOrFloatBitWidth() <
           element.getIntOrFloatBitWidth() + element.isBF16()))
    return emitExpected(op, "accumulator-type")
           << "an accumulator of type f16, f32 or f64 that holds every "
           << element << ", found " << accumulator;
  return success();
}

template <typename OpT>
static LogicalResult verifyAverage(OpT op) {
  Type element = op.getInput().getType().getElementType();
  if (failed(verifyAnyType(op)))
    return failure();
  if (isa<FloatType>(element))
    return verifyFloatSum(op);
  if (hasExactAverage(element) && (op.getInputZp() || op.getOutputZp()))
    return emitExpected(op, "zero-point")
           << "zero points on averages of 8 or 16 bits only, found them on "
           << element;
  if (hasExactAverage(element) && op.getAccType())
    return emitExpected(op, "accumulator-type")
           << "an accumulator on averages of 8 or 16 bits only, found one on "
           << element;
  if (op.getAccType() && !op.getAccType()->isSignlessInteger(32))
    return emitExpected(op, "accumulator-type")
           << "an accumulator of type i32, found " << *op.getAccType();
  return success();
}

/// The most taps that an integer average may have. TOSA's division shifts 2^30
/// + 1 left by the log2 of the count, and with more taps that would overflow 64
/// bits.
static constexpr int64_t kMostIntegerTaps = int64_t(1) << 33;

/// The least and the greatest value of `type`. Those of a 64-bit type are cut
/// off at a magnitude of 2^63 - 1, so that an `Int` can hold and negate them.
static std::pair<int64_t, int64_t> getLimits(IntegerType type) {
  unsigned width = type.getWidth();
  if (type.isUnsigned())
    return {0, llvm::maxUIntN(std::min(width, 63U))};
  return {std::max(llvm::minIntN(width), -INT64_MAX), llvm::maxIntN(width)};
}

/// The most taps of `type` whose differences from `zeroPoint` are sure to have
/// a sum that fits in `sumType`, before and after `offset` is added to it.
static Int getMostTaps(IntegerType type, Int zeroPoint, IntegerType sumType,
                       Int offset) {
  auto [least, most] = getLimits(type);
  auto [leastSum, mostSum] = getLimits(sumType);
  Int upwards = (mostSum - max(offset, 0)) / max(most - zeroPoint, 1);
  // The verifier allows an unsigned sum only where no tap is negative.
  if (sumType.isUnsigned())
    return upwards;
  return min(upwards, (min(offset, 0) - leastSum) / max(zeroPoint - least, 1));
}

Int getMostTapsInI32(IntegerType type, Int zeroPoint) {
  return getMostTaps(type, zeroPoint, IntegerType::get(type.getContext(), 32),
                     /*offset=*/0);
}

/// Reads the zero point `operand`, and checks that `type` holds it.
static FailureOr<Int> readCheckedZeroPoint(Evaluator &evaluator, Value operand,
                                           IntegerType type) {
  auto [least, most] = getLimits(type);
  Int zeroPoint = readZeroPoint(operand, evaluator);
  if (failed(evaluator.require(
          (zeroPoint >= least) & (zeroPoint <= most), "zero-point",
          "a zero point from {} to {}, found {}", {least, most, zeroPoint})))
    return failure();
  return zeroPoint;
}

/// Checks the input's and the output's zero point of a sum or an average of
/// integers, and returns them. For those that are not constants, the verifier
/// assumes the values that allow the most taps. The check of the window is made
/// again at run time with the real ones.
static FailureOr<std::pair<Int, Int>> checkZeroPoints(FrontOpInterface op,
                                                      Evaluator &evaluator) {
  auto type = cast<IntegerType>(getElementTypeOrSelf(op.getInput()));
  auto resultType = cast<IntegerType>(getElementTypeOrSelf(op->getResult(0)));
  auto [inputOperand, outputOperand] = getZeroPoints(op);
  FailureOr<Int> input = readCheckedZeroPoint(evaluator, inputOperand, type);
  if (failed(input))
    return failure();
  FailureOr<Int> output =
      readCheckedZeroPoint(evaluator, outputOperand, resultType);
  if (failed(output))
    return failure();
  // The middle of the input's range is best with an output zero point of 0.
  Int middle = type.isUnsigned() ? getLimits(type).second / 2 + 1 : 0;
  if (input->isUnknown())
    return std::pair(middle, Int(0));
  return std::pair(*input, output->isUnknown() ? 0 : *output);
}

/// Checks that no window has more than `limit` taps. `reason` follows the words
/// "in a window" in the message.
static LogicalResult checkTaps(Evaluator &evaluator, const Geometry &geometry,
                               Int limit, const Twine &reason) {
  Int volume = geometry.getWindowVolume();
  return evaluator.require(
      volume <= limit, "accumulator-overflow",
      "at most {} taps in a window" + reason + ", found {}", {limit, volume});
}

/// Adds the checks on an integer average's zero points and window.
template <typename Operands, typename OpT>
static FailureOr<Geometry> computeAverageGeometry(OpT op,
                                                  Evaluator &evaluator) {
  FailureOr<Geometry> geometry =
      computeGeometryOf(op, Operands::from(op), evaluator);
  auto type = dyn_cast<IntegerType>(op.getInput().getType().getElementType());
  if (failed(geometry) || !type)
    return geometry;
  FailureOr<std::pair<Int, Int>> zeroPoints = checkZeroPoints(op, evaluator);
  if (failed(zeroPoints))
    return failure();

  bool sumsInI32 = op.getAccType().has_value();
  Int limit = hasExactAverage(type) ? INT32_MAX : kMostIntegerTaps;
  if (sumsInI32)
    limit = getMostTapsInI32(type, zeroPoints->first);
  if (failed(checkTaps(evaluator, *geometry, limit,
                       sumsInI32 ? ", so that its sum fits in i32"
                                 : " of integers")))
    return failure();
  return geometry;
}

/// Adds the checks on an integer sum's zero points and window.
static FailureOr<Geometry> computeSumGeometry(SumPoolOp op,
                                              Evaluator &evaluator) {
  FailureOr<Geometry> geometry =
      computeGeometryOf(op, WindowOperands::from(op), evaluator);
  auto type = dyn_cast<IntegerType>(op.getInput().getType().getElementType());
  if (failed(geometry) || !type)
    return geometry;
  FailureOr<std::pair<Int, Int>> zeroPoints = checkZeroPoints(op, evaluator);
  if (failed(zeroPoints))
    return failure();
  // Any two 64-bit taps could overflow, so their sum is defined to wrap around.
  if (type.getWidth() == 64)
    return geometry;

  auto sumType = cast<IntegerType>(op.getType().getElementType());
  Int limit = getMostTaps(type, zeroPoints->first, sumType, zeroPoints->second);
  if (failed(
          checkTaps(evaluator, *geometry, limit,
                    llvm::formatv(", so that its sum fits in {0}", sumType))))
    return failure();
  return geometry;
}

LogicalResult MaxPoolOp::verify() { return verifyAnyType(*this); }

LogicalResult AvgPoolOp::verify() {
  return success(succeeded(verifyDivisor(*this, getDivisorAttr())) &&
                 succeeded(verifyAverage(*this)));
}

LogicalResult MinPoolOp::verify() { return verifyAnyType(*this); }

LogicalResult SumPoolOp::verify() {
  if (failed(verifyAnyType(*this)))
    return failure();
  Type result = getType().getElementType();
  if (isa<FloatType>(result))
    return verifyFloatSum(*this);
  unsigned width = result.getIntOrFloatBitWidth();
  if (getAccType() && !getAccType()->isSignlessInteger(width))
    return emitExpected(*this, "accumulator-type")
           << "an accumulator of type i" << width
           << ", as wide as the result, found " << *getAccType();
  return success();
}

LogicalResult LpPoolOp::verify() { return verifyLp(*this, getP()); }

LogicalResult MaxPoolToSizeOp::verify() { return verifyAnyType(*this); }

LogicalResult AvgPoolToSizeOp::verify() { return verifyAverage(*this); }

LogicalResult MaxUnpoolOp::verify() { return verifyAnyType(*this); }

LogicalResult MaxPoolGradOp::verify() { return verifyFloats(*this); }

LogicalResult AvgPoolGradOp::verify() {
  return success(succeeded(verifyDivisor(*this, getDivisorAttr())) &&
                 succeeded(verifyFloats(*this)));
}

LogicalResult AvgPoolToSizeGradOp::verify() { return verifyFloats(*this); }

LogicalResult LpPoolGradOp::verify() {
  Type element = getInput().getType().getElementType();
  if (Type found = getPoint().getType().getElementType(); found != element)
    return emitExpected(*this, "element-type")
           << "the gradient's elements of type " << element
           << " after 'at', found " << found;
  return verifyLp(*this, getP());
}

LogicalResult MaxUnpoolGradOp::verify() { return verifyFloats(*this); }

static FailureOr<Geometry> computeScatterGeometry(IndexedOpInterface op,
                                                  Evaluator &evaluator) {
  if (op.getInput().getType().hasRank() &&
      failed(checkShape(evaluator, op.getIndices(),
                        evaluator.getDims(op.getInput()), "indices-shape",
                        "indices")))
    return failure();
  SizeOperands operands{op.getInput(), op->getOperand(2),
                        op.getChannelsFirst()};
  return computeGeometryOf(op, operands, evaluator);
}

/// With a `window`, the axes are those of the forward op.
static FailureOr<Geometry> computeMaxGradientGeometry(MaxPoolGradOp op,
                                                      Evaluator &evaluator) {
  FailureOr<Geometry> geometry = computeScatterGeometry(op, evaluator);
  if (failed(geometry) || op.getWindow().empty())
    return geometry;
  auto shapes = llvm::map_to_vector(
      op.getWindow(), [&](Value shape) { return evaluator.getExtents(shape); });
  size_t rank = geometry->axes.size();
  if (shapes.size() == 3)
    shapes.emplace_back(rank, 1);
  if (failed(evaluator.require(
          llvm::equal(llvm::map_range(shapes, std::mem_fn(&Extents::size)),
                      std::array{rank, rank, 2 * rank, rank}),
          "shape-size",
          "a kernel, a stride, a pad and perhaps a dilation for {} axes in "
          "'window'",
          {static_cast<int64_t>(rank)})))
    return failure();
  for (auto [i, axis] : llvm::enumerate(geometry->axes)) {
    // The op does not say whether the forward op had `ceil_mode`.
    axis = {axis.output,          axis.input,       shapes[0][i],
            shapes[1][i],         shapes[3][i],     shapes[2][2 * i],
            shapes[2][2 * i + 1], /*overhang=*/true};
    if (failed(checkWindow(evaluator, axis, i)) ||
        failed(checkFit(evaluator, axis, static_cast<int64_t>(i))))
      return failure();
  }
  return geometry;
}

static FailureOr<Geometry> computeGatherGeometry(MaxUnpoolGradOp op,
                                                 Evaluator &evaluator) {
  FailureOr<Geometry> geometry =
      computeGeometryOf(op, SizeOperands::from(op), evaluator);
  if (failed(geometry) ||
      failed(checkShape(evaluator, op.getIndices(), geometry->outputShape,
                        "indices-shape", "indices")))
    return failure();
  return geometry;
}

template <typename Operands, typename OpT>
static FailureOr<Geometry> computeGradientGeometry(OpT op,
                                                   Evaluator &evaluator) {
  FailureOr<Geometry> geometry =
      computeGeometryOf(op, Operands::from(op), evaluator);
  if (failed(geometry))
    return failure();
  for (AxisGeometry &axis : geometry->axes) {
    std::swap(axis.input, axis.output);
    if (axis.bins)
      axis = AxisGeometry::getBins(axis.input, axis.output);
  }
  return geometry;
}

FailureOr<Geometry> computeGeometry(FrontOpInterface front,
                                    Evaluator &evaluator) {
  return TypeSwitch<Operation *, FailureOr<Geometry>>(front)
      .Case<MaxPoolOp, MinPoolOp, LpPoolOp>([&](auto op) {
        return computeGeometryOf(op, WindowOperands::from(op), evaluator);
      })
      .Case([&](AvgPoolOp op) {
        return computeAverageGeometry<WindowOperands>(op, evaluator);
      })
      .Case([&](SumPoolOp op) { return computeSumGeometry(op, evaluator); })
      .Case([&](MaxPoolToSizeOp op) {
        return computeGeometryOf(op, SizeOperands::from(op), evaluator);
      })
      .Case([&](AvgPoolToSizeOp op) {
        return computeAverageGeometry<SizeOperands>(op, evaluator);
      })
      .Case(
          [&](MaxUnpoolOp op) { return computeScatterGeometry(op, evaluator); })
      .Case([&](MaxPoolGradOp op) {
        return computeMaxGradientGeometry(op, evaluator);
      })
      .Case([&](MaxUnpoolGradOp op) {
        return computeGatherGeometry(op, evaluator);
      })
      .Case<AvgPoolGradOp, LpPoolGradOp>([&](auto op) {
        return computeGradientGeometry<GradientOperands>(op, evaluator);
      })
      .Case([&](AvgPoolToSizeGradOp op) {
        return computeGradientGeometry<SizeOperands>(op, evaluator);
      });
}

} // namespace mlir::pool
