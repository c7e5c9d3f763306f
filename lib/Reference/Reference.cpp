#include "Reference/Reference.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <vector>

namespace mlir::pool::reference {

Axis slide(int64_t inputSize, const Sliding &sliding) {
  int64_t extent = sliding.dilation * (sliding.kernel - 1) + 1;
  int64_t slack = inputSize + sliding.padLow + sliding.padHigh - extent;
  int64_t outputSize =
      1 + (sliding.ceilMode ? llvm::divideCeilSigned(slack, sliding.stride)
                            : llvm::divideFloorSigned(slack, sliding.stride));
  if (sliding.ceilMode &&
      (outputSize - 1) * sliding.stride >= inputSize + sliding.padLow)
    --outputSize;

  auto getWindow = [=](int64_t output) {
    int64_t start = output * sliding.stride - sliding.padLow;
    int64_t paddedEnd = std::min(start + extent, inputSize + sliding.padHigh);
    return Window{start < 0 ? llvm::mod(start, sliding.dilation) : start,
                  std::min(start + extent, inputSize), sliding.dilation,
                  llvm::divideCeilSigned(paddedEnd - start, sliding.dilation)};
  };
  return {outputSize, getWindow};
}

Axis cutIntoBins(int64_t inputSize, int64_t outputSize) {
  auto getWindow = [=](int64_t bin) {
    int64_t begin = bin * inputSize / outputSize;
    int64_t end = llvm::divideCeilSigned((bin + 1) * inputSize, outputSize);
    return Window{begin, end, 1, end - begin};
  };
  return {outputSize, getWindow};
}

Layout Layout::get(ArrayRef<int64_t> shape, size_t spatialRank,
                   bool channelsFirst) {
  Layout layout;
  if (!channelsFirst)
    layout.after = shape.consume_back();
  layout.spatial.assign(shape.take_back(spatialRank));
  layout.before = ShapedType::getNumElements(shape.drop_back(spatialRank));
  return layout;
}

void forEachOutput(const Pooling &pooling, const Array &output,
                   function_ref<void(int64_t, const Box &)> visit) {
  const Layout &layout = pooling.layout;
  int64_t planeSize = ShapedType::getNumElements(layout.spatial);
  for (int64_t element : llvm::seq(output.getSize())) {
    Box box{{}, layout, element % layout.after};
    int64_t rest = element / layout.after;
    for (const Axis &axis : llvm::reverse(pooling.axes)) {
      box.windows.insert(box.windows.begin(), axis.getWindow(rest % axis.size));
      rest /= axis.size;
    }
    box.origin += rest * planeSize * layout.after;
    visit(element, box);
  }
}

void extremumPool(const Pooling &pooling, Extremum extremum,
                  const Array &output, const Array *indices) {
  const Array &input = pooling.input;
  auto beats = [&](const auto &value, const auto &best) {
    return extremum.isMinimum ? value < best : value > best;
  };
  auto replaces = [&](int64_t later, int64_t earlier) {
    if (!input.isFloat())
      return beats(input.getInteger(later), input.getInteger(earlier));
    double value = input.getFloat(later);
    double best = input.getFloat(earlier);
    return beats(value, best) || std::isnan(extremum.ignoresNaN ? best : value);
  };
  forEachOutput(pooling, output, [&](int64_t element, const Box &box) {
    int64_t winner = -1;
    int64_t winnerIndex = -1;
    box.forEachTap([&](int64_t tap, int64_t index) {
      if (winner < 0 || replaces(tap, winner)) {
        winner = tap;
        winnerIndex = index;
      }
    });
    if (winner >= 0)
      output.copy(element, input, winner);
    else if (extremum.isMinimum)
      output.setGreatest(element);
    else
      output.setLeast(element);
    if (indices)
      indices->setInteger(element, winnerIndex);
  });
}

static double sumFloats(const Array &input, const Box &box) {
  double sum = 0;
  box.forEachTap([&](int64_t tap, int64_t) { sum += input.getFloat(tap); });
  return sum;
}

/// Adds up the taps less `zeroPoint`, modulo 2^64.
static uint64_t sumIntegers(const Array &input, const Box &box,
                            int64_t zeroPoint) {
  uint64_t sum = 0;
  box.forEachTap([&](int64_t tap, int64_t) {
    sum += input.getInteger(tap).extOrTrunc(64).getZExtValue() - zeroPoint;
  });
  return sum;
}

void sumPool(const Pooling &pooling, const Average &options,
             const Array &output) {
  const Array &input = pooling.input;
  forEachOutput(pooling, output, [&](int64_t element, const Box &box) {
    if (input.isFloat())
      output.setFloat(element, sumFloats(input, box));
    else
      output.setWrapped(element,
                        sumIntegers(input, box, options.inputZeroPoint) +
                            options.outputZeroPoint);
  });
}

int64_t getDivisor(const Box &box, const Average &average) {
  int64_t count = 1;
  for (const Window &window : box.windows)
    count *= average.countIncludePad ? window.paddedCount : window.countTaps();
  return average.divisor.value_or(count);
}

/// Divides `sum` by `count` as TOSA's integer average does, with a fixed-point
/// multiplier and a shift. TOSA's specification calls the two steps
/// `reciprocal_scale` and `apply_scale_32`.
static int64_t divideAsTosa(int64_t sum, int64_t count) {
  unsigned log2 = llvm::Log2_64_Ceil(count);
  uint64_t multiplier = (((uint64_t(1) << 30) + 1) << log2) / count;
  APInt scaled = APInt(128, sum, /*isSigned=*/true) * multiplier +
                 (uint64_t(1) << (29 + log2));
  return scaled.ashr(30 + log2).getSExtValue();
}

/// The mean of integers of 32 or 64 bits, with halves rounded away from zero,
/// and clamped to their type. Returns its bits.
static uint64_t averageExactly(const Array &input, const Box &box,
                               int64_t count) {
  APInt sum(128, 0);
  box.forEachTap(
      [&](int64_t tap, int64_t) { sum += input.getInteger(tap).extend(128); });
  APInt magnitude = (sum.abs() * 2 + count).udiv(2 * count);
  APInt mean = sum.isNegative() ? -magnitude : magnitude;
  unsigned width = input.element.getIntOrFloatBitWidth();
  return (input.element.isUnsignedInteger() ? mean.truncUSat(width)
                                            : mean.truncSSat(width))
      .getZExtValue();
}

void avgPool(const Pooling &pooling, const Average &average,
             const Array &output) {
  const Array &input = pooling.input;
  forEachOutput(pooling, output, [&](int64_t element, const Box &box) {
    int64_t divisor = getDivisor(box, average);
    if (input.isFloat()) {
      double sum = sumFloats(input, box);
      output.setFloat(element,
                      divisor ? sum / static_cast<double>(divisor) : 0);
      return;
    }
    if (input.element.getIntOrFloatBitWidth() >= 32)
      return output.setWrapped(
          element, divisor ? averageExactly(input, box, divisor) : 0);
    auto sum =
        static_cast<int64_t>(sumIntegers(input, box, average.inputZeroPoint));
    output.setInteger(element, (divisor ? divideAsTosa(sum, divisor) : 0) +
                                   average.outputZeroPoint);
  });
}

static double sumPowers(const Array &input, const Box &box, double p) {
  double sum = 0;
  box.forEachTap([&](int64_t tap, int64_t) {
    sum += std::pow(std::abs(input.getFloat(tap)), p);
  });
  return sum;
}

void lpPool(const Pooling &pooling, double p, const Array &output) {
  forEachOutput(pooling, output, [&](int64_t element, const Box &box) {
    output.setFloat(element, std::pow(sumPowers(pooling.input, box, p), 1 / p));
  });
}

void avgPoolGrad(const Pooling &pooling, const Average &average,
                 const Array &gradient, const Array &result) {
  std::vector<double> sums(result.getSize());
  forEachOutput(pooling, gradient, [&](int64_t element, const Box &box) {
    auto divisor = static_cast<double>(getDivisor(box, average));
    box.forEachTap([&](int64_t tap, int64_t) {
      sums[tap] += gradient.getFloat(element) / divisor;
    });
  });
  for (int64_t element : llvm::seq(result.getSize()))
    result.setFloat(element, sums[element]);
}

void lpPoolGrad(const Pooling &pooling, double p, const Array &gradient,
                const Array &result) {
  std::vector<double> sums(result.getSize());
  forEachOutput(pooling, gradient, [&](int64_t element, const Box &box) {
    double powers = sumPowers(pooling.input, box, p);
    if (powers != 0)
      box.forEachTap([&](int64_t tap, int64_t) {
        sums[tap] += gradient.getFloat(element) / std::pow(powers, (p - 1) / p);
      });
  });
  for (int64_t element : llvm::seq(result.getSize())) {
    double x = pooling.input.getFloat(element);
    double slope = (x < 0 ? -1 : 1) * std::pow(std::abs(x), p - 1);
    result.setFloat(element,
                    x == 0 || sums[element] == 0 ? 0 : sums[element] * slope);
  }
}

/// Calls `visit(element, target)` for each index other than -1. `element` is
/// the row-major number of the index itself, and `target` is that of the
/// element which it points at in the other array.
static void forEachIndex(const Indexing &indexing,
                         function_ref<void(int64_t, int64_t)> visit) {
  const auto &[indices, layout, otherPlaneSize] = indexing;
  int64_t planeSize = ShapedType::getNumElements(layout.spatial);
  for (int64_t element : llvm::seq(indices.getSize())) {
    int64_t index = indices.getInteger(element).getExtValue();
    int64_t before = element / layout.after / planeSize;
    int64_t after = element % layout.after;
    if (index != -1)
      visit(element, (before * otherPlaneSize + index) * layout.after + after);
  }
}

static void fillWithZeros(const Array &array) {
  std::fill_n(array.data, array.getSize() * array.getElementBytes(), 0);
}

void maxUnpool(const Indexing &indexing, const Array &input,
               const Array &output) {
  fillWithZeros(output);
  forEachIndex(indexing, [&](int64_t element, int64_t target) {
    output.copy(target, input, element);
  });
}

void maxPoolGrad(const Indexing &indexing, const Array &gradient,
                 const Array &result) {
  std::vector<double> sums(result.getSize());
  forEachIndex(indexing, [&](int64_t element, int64_t target) {
    sums[target] += gradient.getFloat(element);
  });
  for (int64_t element : llvm::seq(result.getSize()))
    result.setFloat(element, sums[element]);
}

void maxUnpoolGrad(const Indexing &indexing, const Array &gradient,
                   const Array &result) {
  fillWithZeros(result);
  forEachIndex(indexing, [&](int64_t element, int64_t target) {
    result.copy(element, gradient, target);
  });
}

} // namespace mlir::pool::reference
