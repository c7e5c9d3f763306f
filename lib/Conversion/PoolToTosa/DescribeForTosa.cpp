// Decides whether TOSA can express a front op, and with which window.

#include "Conversion/PoolToTosa/TosaPooling.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Transforms/TosaRules.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::createStringError;
using llvm::Error;

/// Refuses a window that the attributes of a TOSA op cannot hold.
static Error checkWindowFitsAttributes(const AxisGeometry &axis) {
  const Int sizes[] = {axis.window, axis.stride, axis.padLow, axis.padHigh};
  if (llvm::any_of(sizes, std::mem_fn(&Int::isUnknown)))
    return createStringError("its kernel, stride or pad is not a constant");
  if (llvm::any_of(sizes, [](Int size) { return (size > INT32_MAX).isTrue(); }))
    return createStringError(
        "its kernel, stride or pad does not fit in 32 bits");
  if (!axis.dilation.is(1) && !axis.window.is(1))
    return createStringError("it has a dilation");
  return Error::success();
}

static llvm::Expected<TosaAxis> describeAxis(AxisGeometry axis,
                                             bool countsPadding) {
  if (axis.bins) {
    std::optional<AxisGeometry> even = axis.getEvenBinsAsWindow();
    if (!even)
      return createStringError("its bins are not known to be of equal size");
    axis = *even;
  }
  if (Error error = checkWindowFitsAttributes(axis))
    return error;

  // TOSA requires the last window to end exactly where the padded input ends.
  // So the high pad is set to what that window reads, and any input after it is
  // dropped. With a stride of 1, that holds for an input of any size.
  Int padHigh = axis.padHigh;
  Int usedInput = Int::unknown();
  if (axis.input.getConstant()) {
    Int end = axis.getStart(axis.output - 1) + axis.window;
    padHigh = max(end - axis.input, 0);
    usedInput = min(end, axis.input);
  } else if (!axis.stride.is(1)) {
    return createStringError("it has a stride on a dynamic size, so its last "
                             "window may not end where the input ends");
  }
  if (countsPadding && (padHigh > axis.padHigh).isTrue())
    return createStringError("its divisor counts the padding, but not the "
                             "further taps that ceil mode adds");
  if ((usedInput < 1).isTrue() ||
      (!countsPadding && (max(axis.padLow, padHigh) >= axis.window).isTrue()))
    return createStringError("it has windows that lie wholly in the padding");
  return TosaAxis{axis.window.constantOr(1),
                  axis.stride.constantOr(1),
                  axis.padLow.constantOr(0),
                  padHigh.constantOr(0),
                  usedInput.constantOr(ShapedType::kDynamic),
                  axis.output.constantOr(ShapedType::kDynamic)};
}

/// Describes the accumulator and the zero points of an average.
template <typename OpT>
static llvm::Expected<TosaPooling> describeAverage(OpT op,
                                                   const TypeSupport &support) {
  Type element = op.getInput().getType().getElementType();
  Builder b(op);
  TosaPooling pooling;
  pooling.accumulator = op.getAccType().value_or(
      element.isInteger() ? Type(b.getI32Type()) : b.getF32Type());
  if (!llvm::is_contained(support.accumulators, pooling.accumulator))
    return createStringError(llvm::formatv("TOSA does not sum {0} in {1}",
                                           element, pooling.accumulator));
  Int input = readZeroPoint(op.getInputZp());
  Int output = readZeroPoint(op.getOutputZp());
  if (input.isUnknown() || output.isUnknown())
    return createStringError("a zero point is not a constant");
  if (!element.isInteger(8) && !(input.is(0) && output.is(0)))
    return createStringError("TOSA has zero points only on i8");
  pooling.inputZeroPoint = input.constantOr(0);
  pooling.outputZeroPoint = output.constantOr(0);
  return pooling;
}

template <typename OpT>
static llvm::Expected<TosaPooling> describeMaximum(OpT op) {
  if (op.getIndices() && !op.getIndices().use_empty())
    return createStringError("its indices are used");
  TosaPooling pooling;
  pooling.ignoresNaN = op.getIgnoreNan() &&
                       isa<FloatType>(op.getInput().getType().getElementType());
  return pooling;
}

/// Describes everything about `op` but its axes.
static llvm::Expected<TosaPooling> describeFunction(FrontOpInterface op) {
  using Result = llvm::Expected<TosaPooling>;
  Type element = op.getInput().getType().getElementType();
  std::optional<TypeSupport> support = getTypeSupport(element);
  if (!support || !element.isSignlessIntOrFloat())
    return createStringError(
        llvm::formatv("TOSA has no pooling of {0}", element));
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case<MaxPoolOp, MaxPoolToSizeOp>(
          [](auto maximum) { return describeMaximum(maximum); })
      .Case([&](AvgPoolToSizeOp average) {
        return describeAverage(average, *support);
      })
      .Case([&](AvgPoolOp average) -> Result {
        if (average.getDivisor())
          return createStringError("it has a divisor of its own");
        Result pooling = describeAverage(average, *support);
        if (pooling)
          pooling->countsPadding = average.getCountIncludePad();
        return pooling;
      })
      .Default([](Operation *) -> Result {
        return createStringError("TOSA has no such op");
      });
}

/// Refuses an input that cannot be reshaped to TOSA's four dimensions.
static Error checkInputShape(TensorType type, size_t spatialRank) {
  if (spatialRank > 2)
    return createStringError("it has three spatial axes");
  if (!type.hasRank() || llvm::is_contained(type.getShape(), 0))
    return createStringError("its input is unranked or empty");
  bool needsReshape = type.getRank() != 4 || spatialRank != 2;
  if (needsReshape && type.getNumDynamicDims() > 1)
    return createStringError("its input needs a reshape to four dimensions, "
                             "and tosa.reshape takes only one dynamic size");
  return Error::success();
}

llvm::Expected<TosaPooling> describeForTosa(FrontOpInterface op,
                                            const Geometry &geometry) {
  llvm::Expected<TosaPooling> pooling = describeFunction(op);
  if (!pooling)
    return pooling;
  if (pooling->accumulator &&
      mayOverflowI32(op, geometry, pooling->inputZeroPoint))
    return createStringError("the sum of a window may not fit in i32");
  if (Error error =
          checkInputShape(op.getInput().getType(), geometry.axes.size()))
    return error;
  // The only axis of a 1-D pooling becomes the width.
  for (auto [own, tosaAxis] : llvm::zip_first(llvm::reverse(geometry.axes),
                                              llvm::reverse(pooling->axes))) {
    llvm::Expected<TosaAxis> axis = describeAxis(own, pooling->countsPadding);
    if (!axis)
      return axis.takeError();
    tosaAxis = *axis;
  }
  return pooling;
}

} // namespace mlir::pool
