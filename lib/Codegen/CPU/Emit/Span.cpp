#include "Codegen/CPU/Emit/Span.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

namespace mlir::pool::cpu {

SmallVector<Phase> getPhases(const AxisGeometry &axis) {
  int64_t window = *axis.window.getConstant();
  int64_t stride = *axis.stride.getConstant();
  int64_t dilation = *axis.dilation.getConstant();
  int64_t common = std::gcd(stride, dilation);
  int64_t period = stride / common;
  SmallVector<Phase> phases;
  for (int64_t first : llvm::seq(std::min(period, window)))
    phases.push_back({first * dilation,
                      llvm::divideCeilSigned(window - first, period),
                      dilation / common});
  return phases;
}

Span SpanReducer::slide(const Span &span, Phase phase, Shifter shift) const {
  int64_t count = phase.count;
  if (count == 1)
    return span;
  // If taps may repeat, two overlapping halves cover an odd count. Otherwise
  // the odd tap is added by itself, which for 3 taps is just as cheap.
  bool overlaps = count > 3 && reducer.mayRepeatTaps();
  int64_t half = phase.count = overlaps ? (count + 1) / 2 : count / 2;
  Span run = slide(span, phase, shift);

  SmallVector<int64_t, 2> distances = {(count - half) * phase.step};
  bool hasOddTap = 2 * half < count;
  if (hasOddTap)
    distances.insert(distances.begin(), phase.step);
  SmallVector<Span, 3> parts = shift(run, distances);
  parts.push_back(hasOddTap ? span : run);
  return combine(parts);
}

Span SpanReducer::reduceAcross(const Span &span, const AxisGeometry &axis,
                               size_t vectors) const {
  auto shift = [&](const Span &run, ArrayRef<int64_t> distances) {
    return llvm::map_to_vector<3>(distances, [&](int64_t distance) {
      return takeColumns(run, distance, 1);
    });
  };
  SmallVector<Span> parts;
  for (Phase phase : getPhases(axis))
    parts.push_back(
        slide(takeColumns(span, phase.offset, *axis.stride.getConstant()),
              phase, shift));
  return fill(combine(parts), vectors);
}

Span SpanReducer::combine(ArrayRef<Span> spans) const {
  Span result;
  for (const Span &span : spans)
    result.resize(std::max(result.size(), span.size()));
  for (auto [i, vector] : llvm::enumerate(result)) {
    Accumulator accumulator(reducer, lanes);
    for (const Span &span : spans)
      if (i < span.size() && span[i])
        accumulator.add(span[i]);
    if (!accumulator.isEmpty())
      vector = accumulator.get().value;
  }
  return result;
}

Span SpanReducer::fill(Span span, size_t vectors) const {
  span.resize(vectors);
  for (Value &vector : span)
    if (!vector)
      vector = reducer.getEmpty(lanes).value;
  return span;
}

Span SpanReducer::takeColumns(const Span &span, int64_t first,
                              int64_t stride) const {
  auto getSource = [&](int64_t lane) {
    return (first + lane / channels * stride) * channels + lane % channels;
  };
  Span result;
  auto size = static_cast<int64_t>(span.size()) * lanes;
  for (int64_t lane = 0; getSource(lane) < size; lane += lanes)
    result.push_back(pick(
        span, llvm::map_to_vector(llvm::seq(lane, lane + lanes), getSource)));
  return result;
}

Value SpanReducer::pick(const Span &span, ArrayRef<int64_t> sources) const {
  auto getVector = [&](size_t i) {
    return i < span.size() ? span[i] : Value();
  };
  auto orIdentity = [&](Value vector) {
    return vector ? vector : reducer.getEmpty(lanes).value;
  };
  // A shuffle has only two inputs, so the source vectors are merged into the
  // result one by one.
  int64_t first = sources.front() / lanes;
  Value result = getVector(first);
  auto mask =
      llvm::map_to_vector(sources, [&](int64_t x) { return x % lanes; });
  for (int64_t i : llvm::seq(first + 1, sources.back() / lanes + 1)) {
    if (!result && !getVector(i))
      continue;
    for (auto [lane, source] : llvm::enumerate(sources))
      if (source / lanes == i)
        mask[lane] = lanes + source % lanes;
    result = vector::ShuffleOp::create(reducer.b, orIdentity(result),
                                       orIdentity(getVector(i)), mask);
    std::iota(mask.begin(), mask.end(), 0);
  }
  return result;
}

} // namespace mlir::pool::cpu
