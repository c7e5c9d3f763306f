// Combines the taps of a pooling into partial results, in registers and in
// workgroup memory. This is where NaN, signed zeros, ties and indices are
// handled, so that no strategy has to.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_REDUCER_H
#define POOL_LIB_CODEGEN_GPU_EMIT_REDUCER_H

#include "Codegen/Common/Nest.h"
#include "Codegen/GPU/Emit/Shader.h"
#include "Codegen/GPU/GpuTarget.h"

namespace mlir::pool::shader {

/// One input element as a window sees it. A strategy starts from `Tap()`, and
/// calls `Reducer::moveTap` once for each axis, and `moveToChannel`.
struct Tap {
  /// Where to load each input's element from, counted from the first element of
  /// that input. It is inside the input even for padding.
  InputOffsets offsets = {};
  /// The row-major position in the plane, which a pooling with indices returns.
  Int index = 0;
  /// False for padding, whose loaded element is ignored.
  Bool valid = true;

  Tap moveToChannel(const Nest &nest, Int channel) const {
    return {offsets + channel * nest.channelStrides, index, valid};
  }
};

/// The reduction of some of the taps of one window. A default-constructed
/// partial has no IR yet, and may only be the first operand of a combination.
struct Partial {
  /// The reduced value, of the type that `getPartialType` gives.
  Value value;
  /// The `Tap::index` of the winning tap, or -1 if there was no valid tap. Null
  /// unless the op has indices or a rule for ties.
  Value index;
};
using Partials = SmallVector<Partial, 4>;

/// Whether `op` reduces floats as integers that sort the same way.
bool reducesOrderedBits(ReduceWindowOp op, const GpuTarget &target);
/// The type of `Partial::value` for `op`. It has 32 or 64 bits, or 16 if the
/// target computes on pairs of those.
Type getPartialType(ReduceWindowOp op, const GpuTarget &target);
/// The bytes that a partial of `op` takes in workgroup memory, with its index.
int64_t getPartialBytes(ReduceWindowOp op, const GpuTarget &target);
/// Whether a tap in the padding of `axis` may count as the nearest tap in the
/// input. That one is in the same window, and cannot change a maximum again.
bool mayRepeatEdge(ReduceWindowOp op, const Axis &axis);

/// The most terms that one loop adds to a float sum. A longer sum is split into
/// chunks, so that a term is not rounded away next to a far larger total.
inline constexpr int64_t kSumChunk = 2048;

/// The iterations that `Reducer::reduceInLoop` may add, to end its loops and to
/// start a last, short chunk. Devices count those against their limit too.
inline constexpr int64_t kLoopExitSteps = 3;

class Reducer {
public:
  Reducer(IRBuilder &b, ReduceWindowOp op, const GpuTarget &target)
      : b(b), op(op), type(getPartialType(op, target)),
        usesOrderedBits(reducesOrderedBits(op, target)) {}

  /// A reducer whose `appendEach` takes taps in any order, as `merge` does.
  Reducer forTapsInAnyOrder() const;

  Type getType() const { return type; }
  bool tracksIndex() const { return op.getTieRule().has_value(); }
  /// The combiner that applies to `Partial::value` if no index is tracked.
  Combiner getCombiner() const;

  /// Moves `tap` to `position` on `axis`. With `inside`, the caller promises
  /// that `position` is in the input, which saves a test and a clamp. `count`
  /// neighbours are loaded from there on, and divides both `position` and the
  /// size of the input.
  Tap moveTap(const Tap &tap, const Axis &axis, Int position, bool inside,
              int64_t count = 1) const;

  /// Applies the op's prologue to each of `taps`, which has an element of each
  /// input. Their `Tap::index` starts at `index`, and grows by `indexStep`.
  Partials fromTaps(ArrayRef<Values> taps, Int index, Int indexStep) const;
  /// Gives empty partials in the place of `partials`, unless `isValid` holds.
  Partials dropUnless(Bool isValid, Partials partials) const;
  /// Reduces the taps that `reduce` reaches from `tap` as if `tap` were no
  /// padding, and drops the results if it is. That takes one select for each
  /// result, and not one for each tap.
  Partials
  reduceUnlessPadding(const Tap &tap,
                      function_ref<Partials(const Tap &)> reduce) const;
  /// The value of `partial` in the op's accumulator type.
  Value toAccumulator(Partial partial) const;

  /// Combines two partials, where every tap of `later` comes after every tap of
  /// `earlier` in row-major order.
  Partial append(Partial earlier, Partial later) const;
  /// Appends each of `later` to the partial at the same place in `partials`.
  void appendEach(MutableArrayRef<Partial> partials,
                  ArrayRef<Partial> later) const;
  /// Combines two partials whose taps are in any order. With an index, that
  /// costs more than `append`.
  Partial merge(Partial first, Partial second) const;

  /// Emits a loop over `range` that reduces `count` windows side by side.
  /// `visit` returns one partial for each of them. `mostSteps` is a bound on
  /// the number of iterations.
  Partials reduceInLoop(Interval range, Int step, Int mostSteps, size_t count,
                        function_ref<Partials(Int)> visit) const;

private:
  /// The partial of no taps.
  Partial getEmpty() const;
  /// Converts a value of the op's accumulator type to `type`.
  Value fromAccumulator(Value accumulator) const;
  /// Whether one op serves two of `partials`, as a vector.
  bool worksOnPairs(ArrayRef<Partial> partials) const;
  /// Like `reduceInLoop`, but never splits the loop into chunks.
  Partials emitLoop(Interval range, Int step, size_t count,
                    function_ref<Partials(Int)> visit) const;

  IRBuilder &b;
  mutable ReduceWindowOp op;
  Type type;
  bool usesOrderedBits;
  bool tapsAreInOrder = true;
};

/// An array of partials in workgroup memory.
class SharedPartials {
public:
  SharedPartials(Shader &shader, const Reducer &reducer, int64_t count);
  Partial load(Int offset) const;
  void store(Partial partial, Int offset) const;

private:
  DeviceArray values;
  std::optional<DeviceArray> indices;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_REDUCER_H
