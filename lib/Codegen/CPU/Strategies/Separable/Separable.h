// The separable strategy reduces the rows of a window first, into scratch rows,
// and then its columns. Neighbouring windows share the first step:
//
//   for each tile:
//     fill the margins of `tall` with the identity
//     for row, for input column:            // down
//       tall[row][column] = reduction over all axes but the columns
//     for row, for input column:            // only for wide windows
//       wide[row][column] = reduction of a run of sqrt(window) taps in `tall`
//     for row, for output column:           // across
//       reduce the window's runs in `wide` and single taps in `tall`
//       finish and store
//
// The last two steps take a constant window, a short stride and static
// channels. Any other op along the columns is reduced across by the passes of
// Passes.h, which treat the scratch rows as one long row.
//
// Nothing is ever subtracted, so an output depends on its own window alone.
//
// Separable.cpp has the strategy's needs, candidates and cost, and Emit.cpp has
// the loop nest.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_SEPARABLE_SEPARABLE_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_SEPARABLE_SEPARABLE_H

#include "Codegen/CPU/Emit/Kernel.h"

namespace mlir::pool::cpu {

/// The size of a thread's scratch memory, which has equal sets of rows:
/// `tall`, `wide`, and a third for `AcrossPasses`.
struct SeparableScratch {
  SeparableScratch(ReduceWindowOp op, const Nest &nest,
                   const Schedule &schedule);

  /// The elements in one set.
  int64_t capacity;
  /// The rows that fit in one set. If the window is known only at run time,
  /// that may be fewer than a tile has, or none.
  Int rowsAtOnce;
  /// The output columns in a tile. A run-time window may widen it.
  Int tileColumns;
  int64_t sets;
  /// The size of all sets. Far over any limit, it is only a lower bound.
  int64_t bytes;
};

/// The most channels of a column, if their number is dynamic.
inline constexpr int64_t kMostDynamicChannels = 8;

/// Whether `AcrossPasses` reduce the scratch rows across.
bool usesAcrossPasses(const Nest &nest, const Schedule &schedule);

/// Whether those passes take prefixes and suffixes, in the place of runs.
Bool shouldScan(const Nest &nest);

/// The lanes that copy all channels of one column.
int64_t getColumnLanes(const Nest &nest);

/// The taps in one run of `wide`, for windows of `window` columns that are
/// `stride` apart. It is 1 if runs would not save work, and `wide` is unused.
Int getRunLength(Int window, Int stride);

/// The number of neighbouring output rows that are reduced down together, with
/// sweeps. It is 1 if each row reduces its own window.
Int getSweptRows(const AxisGeometry &rows);

void emitSeparable(const Kernel &kernel);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_SEPARABLE_SEPARABLE_H
