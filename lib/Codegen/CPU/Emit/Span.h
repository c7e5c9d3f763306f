// A stretch of a row that is held in registers, and the reduction of windows
// that slide along it.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_SPAN_H
#define POOL_LIB_CODEGEN_CPU_EMIT_SPAN_H

#include "Codegen/CPU/Emit/Accumulator.h"

namespace mlir::pool::cpu {

/// Neighbouring columns, as reducer states in vectors of equal size. A null
/// vector, like any past the end, holds the identity and takes no code.
using Span = Values;

/// The taps of a strided window whose positions are equal modulo the stride.
/// Among every `stride`th input, they form a window with a stride of 1. For
/// example, 5 taps with a stride of 2 have the phases {0, 2, 4} and {1, 3}.
struct Phase {
  /// The distance from the window's start to the first tap of the phase.
  int64_t offset;
  /// The number of taps in the phase.
  int64_t count;
  /// The distance between those taps, in strides.
  int64_t step;

  /// The distance from the first tap to the last, in strides. An input is
  /// needed for that many further outputs after its first use.
  int64_t getLag() const { return (count - 1) * step; }
};

/// Splits the window of `axis`, which must be constant, into its phases.
SmallVector<Phase> getPhases(const AxisGeometry &axis);

/// Reduces all windows along a span at once, so that they share their work.
class SpanReducer {
public:
  /// Each vector has `lanes` elements, and each column `channels`.
  SpanReducer(const Reducer &reducer, int64_t lanes, int64_t channels)
      : reducer(reducer), lanes(lanes), channels(channels) {}

  /// Returns a copy of a span for each of some ascending distances, shifted by
  /// that distance. A shift may be across the columns, or back to earlier rows.
  using Shifter =
      function_ref<SmallVector<Span, 3>(const Span &, ArrayRef<int64_t>)>;

  /// Reduces the taps of `phase` at every position of `span`, in about
  /// log2(count) steps. Each step doubles the length of the runs that are
  /// reduced, by combining the span with a shifted copy of itself.
  Span slide(const Span &span, Phase phase, Shifter shift) const;
  /// Reduces the windows of `axis` across the columns of `span`, at whose first
  /// column the first window starts. Returns `vectors` vectors of results.
  Span reduceAcross(const Span &span, const AxisGeometry &axis,
                    size_t vectors) const;
  /// Reduces `spans` lane by lane.
  Span combine(ArrayRef<Span> spans) const;
  /// Resizes `span` to `vectors` vectors, and emits the identity for null ones.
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

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_SPAN_H
