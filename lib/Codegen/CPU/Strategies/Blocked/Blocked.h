// The blocked strategy takes the same time for a window of any size. It cuts
// the outputs into blocks whose windows all share some inputs, and reduces each
// block with two sweeps (see Emit/Sweeps.h). Its vectors hold channels:
//
//   for each block of rows:
//     for input column:                     // down
//       reduce the rows that the block's windows share, mostly from `history`
//       sweep, which gives rows[row][column] for the whole block
//       put what the sweep read below the shared rows in `history`
//     for row, for each block of columns:   // across
//       reduce the columns that the block's windows share, from `rows`
//       sweep, finish and store
//
// So it reads each input twice. Nothing is ever subtracted, and an output
// depends on its own window alone.
//
// Blocked.cpp has the strategy's needs, candidates and cost, and Emit.cpp has
// the loop nest.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_BLOCKED_BLOCKED_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_BLOCKED_BLOCKED_H

#include "Codegen/CPU/Emit/Kernel.h"

namespace mlir::pool::cpu {

/// The layout of a thread's scratch memory, in rows of `pitch` elements: the
/// `blockRows` rows of a block, one row for the sweeps across, and then the
/// `historyRows` rows of the history, which is a ring buffer.
struct BlockedScratch {
  BlockedScratch(const Nest &nest, const Schedule &schedule);

  Int getRows() const { return blockRows + 1 + historyRows; }
  Int getElements() const { return getRows() * pitch; }

  /// The output rows in a block.
  Int blockRows;
  /// The rows of the history. Each holds the reduction of the input rows that
  /// one block advances by.
  Int historyRows;
  /// The elements in a scratch row.
  Int pitch;
};

void emitBlocked(const Kernel &kernel);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_BLOCKED_BLOCKED_H
