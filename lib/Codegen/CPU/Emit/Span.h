// A stretch of a row that is held in registers, and the reduction of windows
// that slide along it.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_SPAN_H
#define POOL_LIB_CODEGEN_CPU_EMIT_SPAN_H

#include "Codegen/CPU/Emit/Accumulator.h"

namespace mlir::pool {

/// Neighbouring columns, as reducer states in vectors of equal size. A null
/// vector, like any past the end, holds the identity and takes no code.
using Span = Values;

/// The taps `first`, `first + period`, ... of a window. Seen from every
/// `stride`th input, they are `step` apart.
struct Phase {
  /// The distance from the window's start to the first of them.
  int64_t offset;
  int64_t count;
  int64_t step;

  /// The outputs between the one that uses an input first and the last.
  int64_t getLag() const { return (count - 1) * step; }
};

/// Splits the constant window of `axis`, so that each part has a stride of 1.
SmallVector<Phase> getPhases(const AxisGeometry &axis);

class SpanReducer {
public:
  /// Each vector has `lanes` elements, and each column `channels`.
  SpanReducer(const Reducer &reducer, int64_t lanes, int64_t channels)
      : reducer(reducer), lanes(lanes), channels(channels) {}

  /// Gives copies of a span that are moved by each of some rising distances.
  using Shifter =
      function_ref<SmallVector<Span, 3>(const Span &, ArrayRef<int64_t>)>;

  /// Reduces the taps of `phase` in about log2(count) steps: each combines a
  /// run of taps with the same run further on.
  Span slide(const Span &span, Phase phase, Shifter shift) const;
  /// Reduces the windows of `axis`, the first of which starts with `span`, to
  /// `vectors` vectors.
  Span reduceAcross(const Span &span, const AxisGeometry &axis,
                    size_t vectors) const;
  /// Reduces `spans` lane by lane.
  Span combine(ArrayRef<Span> spans) const;
  /// `span` with `vectors` vectors, none of them null.
  Span fill(Span span, size_t vectors) const;

private:
  /// Every `stride`th column of `span`, from `first` on.
  Span takeColumns(const Span &span, int64_t first, int64_t stride) const;
  /// The vector whose lanes are the lanes `sources` of `span`.
  Value pick(const Span &span, ArrayRef<int64_t> sources) const;

  const Reducer &reducer;
  int64_t lanes;
  int64_t channels;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_SPAN_H
