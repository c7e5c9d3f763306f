// Reduces the scratch rows of the separable strategy across, in passes that
// treat them as one long row. Each is a short loop over whole vectors, however
// narrow the rows are, and whatever is known only at run time:
//
//   reduce a window at every element, from runs, or from two scans
//   for bins: add one more tap at every element, for the wider ones
//   pick the results at which the windows of the outputs start
//
// A window that starts near the end of a row reaches into the next, but no
// output picks it.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_SEPARABLE_PASSES_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_SEPARABLE_PASSES_H

#include "Codegen/CPU/Strategies/Separable/Separable.h"

namespace mlir::pool::cpu {

/// The scratch memory of a tile.
struct ScratchSets {
  ScratchSets(const Kernel &kernel, const SeparableScratch &layout);

  /// The offset in `buffer` of each set of rows.
  int64_t tall, wide, third;
  Buffer buffer;
  /// The width of the bin of each output in a row, if the columns have bins.
  std::optional<Buffer> binWidths;
};

/// Loads the tap that lies `distance` columns from the start of each window,
/// from the set of scratch rows at the offset `set`.
using TapLoader = function_ref<Value(Int set, Int distance)>;

struct AcrossPasses {
  /// Fills `wide` with the reductions of `run` taps of `tall`, if that is
  /// over 1.
  void reduceRuns(Int run) const;
  /// Adds the taps of a window, given that `reduceRuns` had this `run`.
  void addWindow(Accumulator &accumulator, Int run, TapLoader load) const;
  /// Reduces the windows of the output `columns`. Returns the set in which each
  /// row then starts with their results.
  Int reduceAndPick(Interval columns) const;

  // The passes of `reduceAndPick`.

  /// Reduces `taps` taps with `add` at every element, into the set `to`.
  void reduceEverywhere(Int to, Int taps,
                        function_ref<void(Accumulator &, TapLoader)> add) const;
  /// Reduces a whole window at every element, into `third`.
  void reduceByScans() const;
  /// Each of these copies results to `tall`.
  void pickWithShuffles(int64_t stride) const;
  void pickEach(Interval columns) const;

  const Kernel &kernel;
  const ScratchSets &sets;
  /// The windows across a scratch row. For bins, they have the least width.
  const AxisGeometry &axis;
  /// The elements in a scratch column and in a scratch row, and the rows.
  Int channels, pitch, rows;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_SEPARABLE_PASSES_H
