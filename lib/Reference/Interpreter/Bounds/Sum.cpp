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
  // Equal terms are one product, which rounds once more than a single term.
  count += std::min<int64_t>(times, 1024);
  mayBeNaN |= term.mayBeNaN;
}

Range Sum::getRangeAtDepth(const Rounding &rounding, double depth) const {
  // Each addition errs by at most half a last place of its result. Either count
  // the additions, whose results are at most the largest partial sum, or count
  // how many of them each term takes part in.
  auto additions = static_cast<double>(std::max<int64_t>(count - 1, 0));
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
            // The sums of the ends have been rounded too.
            grow(additions, DBL_EPSILON) * magnitude;
  if (rounding.device == Device::Gpu && magnitude > 0)
    error += 2 * additions * FLT_MIN;

  // An end is NaN if one term is surely infinite, and another may be so with
  // the opposite sign.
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
  // A driver may undo the blocks.
  if (rounding.device == Device::Gpu)
    return getRangeUnsplit(rounding);
  // On each axis, a CPU adds blocks of 256 terms, and then the blocks. Where
  // the length is not constant there are at most 2048, which grow instead. The
  // constant leaves room for two axes, and for adding up the lanes of vectors.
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
  // A sum that is surely NaN has no ends.
  if (!range.hasNumbers())
    return range;
  range.include(Range::of(low));
  range.include(Range::of(high));
  return range;
}

} // namespace mlir::pool::interpreter
