// What the strategies that keep partial results keep, and where.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_SCRATCH_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_SCRATCH_H

#include "Codegen/CPU/Schedule/Schedule.h"

namespace mlir::pool {

/// The most memory that a thread takes for the rolling and the separable
/// strategy. `--pool-outline-tasks` moves it off the stack where it is large.
inline constexpr int64_t kMaxScratchBytes = 256 << 10;

/// The scratch rows of the separable strategy. There are two sets of them.
struct ScratchRows {
  ScratchRows(ReduceWindowOp op, const Nest &nest, const Schedule &schedule);

  /// Whether a set has room for a row, which a window from the run time may
  /// deny.
  Bool fits() const { return rowsAtOnce > 0; }

  /// The elements in a set, and the rows that those hold.
  int64_t capacity;
  Int rowsAtOnce;
  /// The size of both sets. Saturates.
  int64_t bytes;
};

/// The taps in one of the runs that the separable strategy reduces first, or 1
/// where too few windows would use each.
Int getRunLength(Int window, Int stride);
/// The most neighbouring rows whose windows all share an input row, or 1 where
/// sharing does not pay.
Int getSharingRows(const AxisGeometry &rows);

/// The most heap that a thread takes for the blocked strategy.
inline constexpr int64_t kMaxHeapScratchBytes = 16 << 20;

inline constexpr StringLiteral kBlockedTooLarge =
    "the blocked strategy takes at most 16 MiB of scratch memory";
inline constexpr StringLiteral kBlockedDilated =
    "the blocked strategy takes no dilation of the rows or the columns";

/// The scratch rows of the blocked strategy.
struct BlockedScratch {
  BlockedScratch(ReduceWindowOp op, const Nest &nest, const Schedule &schedule);

  Int getRows() const { return blockRows + 1 + historyRows; }
  Int getElements() const { return getRows() * pitch; }

  /// The output rows in a block, and the blocks of input rows that they share.
  Int blockRows;
  Int historyRows;
  /// The elements in a row.
  Int pitch;
  /// What the strategy needs, and a window from the run time may deny.
  Bool fits = true;
  Bool isUndilated = true;
};

/// The vectors that the rolling strategy holds at a time.
struct RollingState {
  RollingState(const Nest &nest, const Schedule &schedule);

  bool fitsInRegisters(const CpuTarget &target, Type element) const {
    return history * llvm::divideCeilSigned(lanes, target.getLanes(element)) <=
           target.registers * 3 / 4;
  }

  /// Each ring of rows is rounded up to a power of two.
  int64_t getElements() const { return 2 * history * lanes; }

  /// With a stride, several rows would be reduced across for one of output.
  bool reducesAcrossFirst;
  /// The vectors in one input row of a strip, and those kept from earlier rows.
  int64_t span;
  int64_t history;
  int64_t lanes;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_SCRATCH_H
