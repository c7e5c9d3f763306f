// Reduces neighbouring windows on one axis in straight-line code, so that they
// share the work on the taps that they have in common.
//
// The axis is cut into pieces as long as a window. Every window is then the end
// of one piece and the start of the next, and each end or start is a shorter
// one plus a single tap. For a window of 4 and a stride of 1:
//
//   taps       a b c d | e f g h
//   window 0   a b c d |             ends:   d, cd, bcd, abcd
//   window 1     b c d | e           starts: e, ef, efg
//   window 2       c d | e f
//   window 3         d | e f g
//
// Each further output costs about three combinations, however long a window is.
// The taps stay in order, so ties are broken as in a plain loop.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_SLIDINGWINDOWS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_SLIDINGWINDOWS_H

#include "Codegen/GPU/Emit/Windows.h"

namespace mlir::pool::shader {

/// Returns the partials of one input, given its distance from the first tap of
/// the first window.
using LoadAtDistance = function_ref<Partials(int64_t)>;

/// Reduces the windows of `outputs` neighbours on `axis`, whose window, stride
/// and dilation must be constants. Calls `load` once for each input that they
/// read, and returns the partials of all outputs, one output after another.
Partials reduceSlidingWindows(const Reducer &reducer, const Axis &axis,
                              int64_t outputs, LoadAtDistance load);

/// Like `Windows::reduceTaps` over the outer `axes`, for `depth` neighbours
/// from `position` on along the last of them. Returns `count` partials for
/// each.
Partials reduceOuterAxes(const Windows &windows, ArrayRef<Axis> axes,
                         const Position &position, const Tap &origin,
                         int64_t depth, size_t count,
                         function_ref<Partials(const Tap &)> visit);

/// Whether drivers soon compile a thread that makes `loads` in straight-line
/// code for each slice that a block of `depth` reads. Each load needs tests if
/// a pooled size is dynamic, and SwiftShader takes minutes on a few hundred of
/// those.
bool isQuickToCompile(const Nest &nest, int64_t depth, int64_t loads);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_SLIDINGWINDOWS_H
