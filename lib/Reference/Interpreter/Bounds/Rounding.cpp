#include "Reference/Interpreter/Bounds/Rounding.h"

#include <cfloat>

namespace mlir::pool::interpreter {

/// Returns the points of `range` at which `mapRanges` evaluates its function,
/// because the function may have an extreme there. They are the two ends and,
/// as far as `range` holds them, NaN, both zeros and their neighbours, 1, -1,
/// and the ends of the `others`.
static SmallVector<double> getTurningPoints(const Range &range,
                                            ArrayRef<Range> others) {
  SmallVector<double> points;
  if (range.mayBeNaN)
    points.push_back(NAN);
  if (!range.hasNumbers())
    return points;
  points.push_back(range.low);
  if (range.contains(0))
    points.append({-0.0, 0.0});
  if (range.low == range.high)
    return points;
  points.push_back(range.high);
  auto addIfInside = [&](double point) {
    if (range.low < point && point < range.high)
      points.push_back(point);
  };
  for (double point : {-1.0, -DBL_TRUE_MIN, DBL_TRUE_MIN, 1.0})
    addIfInside(point);
  for (const Range &other : others) {
    addIfInside(other.low);
    addIfInside(other.high);
  }
  return points;
}

Range mapRanges(function_ref<double(ArrayRef<double>)> function,
                ArrayRef<Range> operands) {
  SmallVector<SmallVector<double>, 3> points;
  Indices counts;
  for (const Range &operand : operands) {
    points.push_back(getTurningPoints(operand, operands));
    counts.push_back(static_cast<int64_t>(points.back().size()));
  }
  Range results;
  SmallVector<double, 3> x(operands.size());
  for (ArrayRef<int64_t> picks : Positions(counts)) {
    for (size_t i = 0; i < x.size(); ++i)
      x[i] = points[i][picks[i]];
    results.include(Range::of(function(x)));
  }
  return results;
}

Rounding::Rounding(Type type, Device device) : type(type), device(device) {
  FloatFormat format(type);
  // A `Range` holds doubles, so f80 and f128 get the bounds of f64.
  if (format.isWiderThanDouble())
    format.semantics = &APFloat::IEEEdouble();
  const llvm::fltSemantics &semantics = *format.semantics;
  epsilon = std::ldexp(1.0, 1 - format.getPrecision());
  leastNormal = std::ldexp(1.0, APFloat::semanticsMinExponent(semantics));
  largest = format.decode(APFloat::getLargest(semantics).bitcastToAPInt());
  hasInfinity = APFloat::semanticsHasInf(semantics);
}

Rounding Rounding::getAtLeastF32() const {
  return epsilon <= FLT_EPSILON
             ? *this
             : Rounding(Float32Type::get(type.getContext()), device);
}

Rounding Rounding::getF64() const {
  return {Float64Type::get(type.getContext()), device};
}

double Rounding::roundUp(double value) const {
  if (value > largest)
    return kInfinity;
  if (value < -largest)
    return std::isinf(value) ? value : -largest;
  double spacing =
      std::ldexp(epsilon, std::ilogb(std::max(std::abs(value), leastNormal)));
  return std::ceil(value / spacing) * spacing;
}

Range Rounding::round(Range exact, double ulps, double margin) const {
  if (!exact.hasNumbers())
    return exact;
  double unit = ulps * std::min<double>(epsilon, FLT_EPSILON);
  auto raise = [&](double end) {
    if (std::isfinite(end) && end != 0)
      end += unit * std::max(std::abs(end), leastNormal);
    return roundUp(std::isinf(margin) ? margin : end + margin);
  };
  Range rounded{-raise(-exact.low), raise(exact.high), exact.mayBeNaN};
  rounded.mayBeNaN |=
      !hasInfinity && (std::isinf(rounded.low) || std::isinf(rounded.high));
  return allowFlushing(rounded);
}

Range Rounding::allowFlushing(Range range) const {
  if (device == Device::Gpu && range.low < FLT_MIN && range.high > -FLT_MIN)
    range.include(Range::of(0));
  return range;
}

// On a CPU, the gradient ops divide by multiplying with a rounded reciprocal,
// which rounds twice. Vulkan allows 2.5 ulps for a division, and twice that for
// a square root. It promises no more than the precision of f32 even in f64, so
// the count is scaled up for that type.
double Rounding::getDivisionUlps() const {
  if (device == Device::Cpu)
    return 1.5;
  return 5 * std::max(FLT_EPSILON / epsilon, 1.0);
}

} // namespace mlir::pool::interpreter
