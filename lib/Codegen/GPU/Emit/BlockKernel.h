// The code of a thread that computes a small block of outputs by itself:
//
//   for each slice that the block reads on the outer axes:
//     for each input row that the block reads:               // unrolled
//       load the columns that the block reads, once, in vectors
//       reduce them to a partial result for each column of the block
//     reduce those to a partial result for each row of the block
//   reduce those along the depth of the block
//   finish the outputs and store them, in vectors
//
// Overlapping windows share all three reductions, as SlidingWindows.h shows. A
// block of one row and one column visits its taps in plain loops instead, and
// so takes any window, including one that is known only at run time.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_BLOCKKERNEL_H
#define POOL_LIB_CODEGEN_GPU_EMIT_BLOCKKERNEL_H

#include "Codegen/GPU/Emit/Windows.h"

namespace mlir::pool::shader {

/// Emits the code for the block `blockNumber`, as `Blocks` counts them.
void emitBlockOfThread(const Windows &windows, const Schedule &schedule,
                       Shader &shader, Int blockNumber);

/// The numbers that the input columns in one load must divide. A vector load
/// needs every block to start at the same, known distance from an aligned one.
Extents getColumnAlignments(const Axis &columns, const Schedule &schedule);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_BLOCKKERNEL_H
