#include "Dialect/IR/ConstantFolding.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/FrontGeometry.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

namespace mlir::pool {

namespace {
/// An element of the input that lies in a window.
struct ConstantTap {
  Attribute value;
  /// Its row-major position among the pooled dimensions.
  int64_t indexInPlane;
};

struct ConstantWindow {
  /// In row-major order.
  SmallVector<ConstantTap> taps;
  /// The number of taps with those in the padding.
  int64_t paddedCount;
};
} // namespace

static int64_t valueOf(Int constant) { return *constant.getConstant(); }

static double toDouble(Attribute real) {
  return cast<FloatAttr>(real).getValueAsDouble();
}

static int64_t toInteger(Attribute integer) {
  return cast<IntegerAttr>(integer).getInt();
}

/// The window of `input` that makes the output element at `position`.
static ConstantWindow readWindow(DenseElementsAttr input,
                                 const Geometry &geometry,
                                 ArrayRef<int64_t> position) {
  SmallVector<int64_t> firstTap, counts;
  TapCounts total;
  for (auto [axis, dim] : llvm::zip_equal(geometry.axes, geometry.dims)) {
    Interval taps = axis.getTapsInInput(position[dim]);
    firstTap.push_back(
        valueOf(axis.getStart(position[dim]) + taps.begin * axis.dilation));
    counts.push_back(valueOf(taps.size()));
    total.include(axis, position[dim], /*inside=*/false);
  }

  ConstantWindow window{{}, valueOf(total.inPaddedInput)};
  SmallVector<uint64_t> source(position);
  for (int64_t tap : llvm::seq(computeProduct(counts))) {
    SmallVector<int64_t> steps = delinearize(tap, computeStrides(counts));
    int64_t indexInPlane = 0;
    for (auto [i, axis] : llvm::enumerate(geometry.axes)) {
      int64_t place = firstTap[i] + steps[i] * valueOf(axis.dilation);
      source[geometry.dims[i]] = place;
      indexInPlane = indexInPlane * valueOf(axis.input) + place;
    }
    window.taps.push_back({input.getValues<Attribute>()[source], indexInPlane});
  }
  return window;
}

/// The maximum or the minimum that `op` takes of `window`. The first of equal
/// values wins, and the last of NaNs.
static ConstantTap findWinner(Operation *op, const ConstantWindow &window,
                              Type element) {
  bool isFloat = isa<FloatType>(element);
  bool isMinimum = isa<MinPoolOp>(op);
  if (window.taps.empty()) {
    Combiner ofFloats = isMinimum ? Combiner::MinimumF : Combiner::MaximumF;
    Combiner ofIntegers = isMinimum ? Combiner::MinSI : Combiner::MaxSI;
    return {getIdentity(isFloat ? ofFloats : ofIntegers, element), -1};
  }
  bool ignoreNaN = op->hasAttr("ignore_nan");
  auto isBetter = [&](auto one, auto other) {
    return isMinimum ? one < other : one > other;
  };
  auto beats = [&](Attribute later, Attribute earlier) {
    if (!isFloat)
      return isBetter(toInteger(later), toInteger(earlier));
    return isBetter(toDouble(later), toDouble(earlier)) ||
           cast<FloatAttr>(ignoreNaN ? earlier : later).getValue().isNaN();
  };
  ConstantTap winner = window.taps.front();
  for (const ConstantTap &tap : window.taps)
    if (beats(tap.value, winner.value))
      winner = tap;
  return winner;
}

static int64_t getAverageDivisor(Operation *op, const ConstantWindow &window) {
  auto average = dyn_cast<AvgPoolOp>(op);
  if (average && average.getDivisor())
    return static_cast<int64_t>(*average.getDivisor());
  if (average && average.getCountIncludePad())
    return window.paddedCount;
  return static_cast<int64_t>(window.taps.size());
}

static double sumFloats(const ConstantWindow &window) {
  double sum = 0;
  for (const ConstantTap &tap : window.taps)
    sum += toDouble(tap.value);
  return sum;
}

/// The sum, modulo 2^64, of the taps less the input's zero point of `op`.
static APInt sumIntegers(Operation *op, const ConstantWindow &window) {
  int64_t zeroPoint = valueOf(readZeroPoint(getZeroPoints(op).first));
  APInt sum(64, 0);
  for (const ConstantTap &tap : window.taps)
    sum = sum + toInteger(tap.value) - zeroPoint;
  return sum;
}

static Attribute computeSum(SumPoolOp op, const ConstantWindow &window,
                            Type element) {
  if (isa<FloatType>(element))
    return FloatAttr::get(element, sumFloats(window));
  APInt sum =
      sumIntegers(op, window) + valueOf(readZeroPoint(op.getOutputZp()));
  return IntegerAttr::get(element, sum.trunc(element.getIntOrFloatBitWidth()));
}

static Attribute averageFloats(Operation *op, const ConstantWindow &window,
                               Type element) {
  auto divisor = static_cast<double>(getAverageDivisor(op, window));
  return FloatAttr::get(element,
                        divisor == 0 ? 0 : sumFloats(window) / divisor);
}

/// TOSA multiplies by a rounded reciprocal. "Average" in docs/spec.md has the
/// formula.
static Attribute averageIntegers(Operation *op, const ConstantWindow &window,
                                 Type element) {
  APInt sum = sumIntegers(op, window).sext(128);
  auto widen = [](int64_t x) { return APInt(128, x, /*isSigned=*/true); };
  APInt mean = widen(0);
  if (int64_t divisor = getAverageDivisor(op, window)) {
    unsigned log2 = llvm::Log2_64_Ceil(divisor);
    APInt reciprocal = widen((1 << 30) + 1).shl(log2).sdiv(divisor);
    APInt half = widen(1).shl(29 + log2);
    mean = (sum * reciprocal + half).ashr(30 + log2);
  }
  mean += widen(valueOf(readZeroPoint(getZeroPoints(op).second)));
  return IntegerAttr::get(element,
                          mean.truncSSat(element.getIntOrFloatBitWidth()));
}

static Attribute computeNorm(const ConstantWindow &window, Type element,
                             double p) {
  double sum = 0;
  for (const ConstantTap &tap : window.taps)
    sum += std::pow(std::abs(toDouble(tap.value)), p);
  return FloatAttr::get(element, std::pow(sum, 1 / p));
}

static SmallVector<DenseElementsAttr>
evaluatePooling(FrontOpInterface op, DenseElementsAttr input,
                const Geometry &geometry) {
  Type element = getElementTypeOrSelf(op->getResult(0));
  auto type =
      input.getType().clone(getStaticShape(geometry.outputShape), element);
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  SmallVector<Attribute> values;
  SmallVector<int64_t> indices;
  for (int64_t output : llvm::seq(type.getNumElements())) {
    ConstantWindow window =
        readWindow(input, geometry, delinearize(output, strides));
    if (isa<MaxPoolOp, MaxPoolToSizeOp, MinPoolOp>(op)) {
      ConstantTap winner = findWinner(op, window, element);
      values.push_back(winner.value);
      indices.push_back(winner.indexInPlane);
    } else if (auto sum = dyn_cast<SumPoolOp>(*op)) {
      values.push_back(computeSum(sum, window, element));
    } else if (auto norm = dyn_cast<LpPoolOp>(*op)) {
      values.push_back(
          computeNorm(window, element, norm.getP().convertToDouble()));
    } else if (isa<FloatType>(element)) {
      values.push_back(averageFloats(op, window, element));
    } else {
      values.push_back(averageIntegers(op, window, element));
    }
  }

  SmallVector<DenseElementsAttr> results = {
      DenseElementsAttr::get(type, values)};
  if (op->getNumResults() == 2) {
    Type index = getElementTypeOrSelf(op->getResult(1));
    results.push_back(DenseElementsAttr::get(
        type.clone(index),
        llvm::map_to_vector(indices, [&](int64_t x) -> Attribute {
          return IntegerAttr::get(index, x);
        })));
  }
  return results;
}

static FailureOr<SmallVector<DenseElementsAttr>>
evaluateUnpooling(MaxUnpoolOp op, DenseElementsAttr input,
                  const Geometry &geometry) {
  DenseElementsAttr indices;
  if (!matchPattern(op.getIndices(), m_Constant(&indices)))
    return failure();
  auto type = input.getType().clone(getStaticShape(geometry.outputShape));
  SmallVector<int64_t> plane = llvm::map_to_vector(
      geometry.dims, [&](int64_t dim) { return type.getDimSize(dim); });
  SmallVector<int64_t> inputStrides =
      computeStrides(input.getType().getShape());
  SmallVector<Attribute> values(
      type.getNumElements(), Builder(op).getZeroAttr(input.getElementType()));
  for (auto [number, value, bits] : llvm::enumerate(
           input.getValues<Attribute>(), indices.getValues<APInt>())) {
    int64_t index = bits.getSExtValue();
    if (index == -1)
      continue;
    // The op stays, so that the error is reported when it runs.
    if (index < 0 || index >= computeProduct(plane))
      return failure();
    SmallVector<int64_t> target = delinearize(number, inputStrides);
    llvm::copy(delinearize(index, computeStrides(plane)),
               target.begin() + geometry.dims.front());
    values[linearize(target, computeStrides(type.getShape()))] = value;
  }
  return SmallVector<DenseElementsAttr>{DenseElementsAttr::get(type, values)};
}

FailureOr<SmallVector<DenseElementsAttr>>
evaluateOnConstants(FrontOpInterface op, const Geometry &geometry) {
  DenseElementsAttr input;
  if (!matchPattern(op.getInput(), m_Constant(&input)))
    return failure();
  if (auto unpool = dyn_cast<MaxUnpoolOp>(*op))
    return evaluateUnpooling(unpool, input, geometry);
  // The sum of such an average may need more than 64 bits.
  if (isa<AvgPoolOp, AvgPoolToSizeOp>(op) &&
      hasExactAverage(input.getElementType()))
    return failure();
  return evaluatePooling(op, input, geometry);
}

} // namespace mlir::pool
