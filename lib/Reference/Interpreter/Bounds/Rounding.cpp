#include "Reference/Interpreter/Bounds/Rounding.h"

#include <cfloat>

namespace mlir::pool::interpreter {

/// The points of `range` at which a function may have its extremes.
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
  // The bounds are doubles, and so cannot be finer than those.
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

// A CPU's gradients multiply by a rounded reciprocal. Vulkan allows 2.5 last
// places, twice over for a square root, and in f64 they are still those of f32.
double Rounding::getDivisionUlps() const {
  if (device == Device::Cpu)
    return 1.5;
  return 5 * std::max(FLT_EPSILON / epsilon, 1.0);
}

} // namespace mlir::pool::interpreter
