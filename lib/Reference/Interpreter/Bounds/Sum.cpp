#include "Reference/Interpreter/Bounds/Sum.h"

#include <cfloat>

namespace mlir::pool::interpreter {

void Sum::add(const Range &term, int64_t times) {
  auto factor = static_cast<double>(times);
  low += factor * term.low;
  high += factor * term.high;
  if (term.high > 0 && std::isfinite(term.high))
    positive += factor * term.high;
  if (term.low < 0 && std::isfinite(term.low))
    negative -= factor * term.low;
  // Repeated terms are the padding taps of a window, which compiled code adds
  // as a single product. So a huge padding must not count as a huge number of
  // additions, which would make the bound useless.
  count += std::min<int64_t>(times, 1024);
  mayBeNaN |= term.mayBeNaN;
}

Range Sum::getRangeAtDepth(const Rounding &rounding, double depth) const {
  // Each addition has an error of at most half an ulp of its result. That gives
  // two bounds on the total error, and the smaller one is used. The first is
  // the number of additions times the error of the largest partial sum. The
  // second is `depth` times the error of the sum of all magnitudes.
  auto additions = static_cast<double>(std::max<int64_t>(count - 1, 0));
  // The relative error that `steps` roundings in a row can build up.
  auto grow = [](double steps, double epsilon) {
    return steps * epsilon < 1e-3 ? 0.501 * steps * epsilon
                                  : std::expm1(steps * epsilon / 2);
  };
  double magnitude = positive + negative;
  double error = 0;
  if (magnitude > 0 && additions > 0)
    error = std::min(grow(additions, rounding.epsilon) *
                         std::max(positive, negative),
                     grow(depth, rounding.epsilon) * magnitude) +
            // `low` and `high` were summed in doubles, which round too.
            grow(additions, DBL_EPSILON) * magnitude;
  if (rounding.device == Device::Gpu && magnitude > 0)
    error += 2 * additions * FLT_MIN;

  // `low` or `high` is NaN if it has summed infinities of both signs. That
  // happens if one term is certainly infinite and another may be the opposite
  // infinity. The total may then be NaN.
  Range exact{std::isnan(low) ? kInfinity : low,
              std::isnan(high) ? -kInfinity : high,
              mayBeNaN || std::isnan(low) || std::isnan(high)};
  Range range = rounding.round(exact, 0, error);
  bool mayRise = high == kInfinity || positive + error > rounding.largest;
  bool mayFall = low == -kInfinity || negative + error > rounding.largest;
  if (mayRise && range.hasNumbers())
    range.include(rounding.round(Range::of(kInfinity)));
  if (mayFall && range.hasNumbers())
    range.include(rounding.round(Range::of(-kInfinity)));
  range.mayBeNaN |= mayRise && mayFall;
  return range;
}

Range Sum::getRangeUnsplit(const Rounding &rounding) const {
  return getRangeAtDepth(rounding, static_cast<double>(count));
}

Range Sum::getRange(const Rounding &rounding) const {
  // A GPU driver may reorder the additions, so the blocks guarantee nothing
  // there.
  if (rounding.device == Device::Gpu)
    return getRangeUnsplit(rounding);
  // The CPU back end sums each axis in blocks of 256 terms, and then sums the
  // blocks (see `kSumBlock`). An axis of dynamic length has at most 2048
  // blocks, which get longer instead. So a term goes through the additions of
  // its own block, and then one for each block. The 640 covers blocks of 256 on
  // two axes, and the final sum over the lanes of a vector.
  auto terms = static_cast<double>(count);
  return getRangeAtDepth(rounding,
                         640 + std::min(terms / 256, 2048.0) + terms / 2048);
}

void SumInOrder::add(const Scalar &term, Type type) {
  Range range = interpreter::getRange(term, type);
  anyOrder.add(range);
  FloatFormat format(type);
  low = format.decode(format.encode(low + range.low));
  high = format.decode(format.encode(high + range.high));
}

Range SumInOrder::getRange(const Rounding &rounding) const {
  Range range = anyOrder.getRange(rounding);
  // A sum that is certainly NaN has an empty interval, which must stay empty.
  if (!range.hasNumbers())
    return range;
  range.include(Range::of(low));
  range.include(Range::of(high));
  return range;
}

} // namespace mlir::pool::interpreter
