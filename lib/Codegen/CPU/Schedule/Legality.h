// Decides whether an op can run with a schedule, and says why not.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_LEGALITY_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_LEGALITY_H

#include "Codegen/CPU/Strategy.h"

namespace mlir::pool::cpu {

/// Why `op` cannot take the strategy and the lane axis of `schedule`.
Refusal findObstacle(ReduceWindowOp op, const Nest &nest,
                     const Schedule &schedule);

/// Why `op` cannot take the lanes, the unroll factor or the tile of `schedule`.
/// `findObstacle` must have found nothing.
Refusal findBadSize(ReduceWindowOp op, const Nest &nest,
                    const Schedule &schedule);

/// Why `op` cannot run with `schedule`, whether for an obstacle or a bad size.
Refusal findRefusal(ReduceWindowOp op, const Schedule &schedule);

/// Reports an error on `op` if it cannot run with `schedule`.
LogicalResult verifySchedule(ReduceWindowOp op, const Schedule &schedule);

/// The requirements of the strategy of `schedule`, and those of packed indices.
SmallVector<Requirement, 2> getRequirements(ReduceWindowOp op, const Nest &nest,
                                            const Schedule &schedule);

/// Whether all of those hold. For a `nest`
/// that holds IR values, this emits the test.
Bool meetsRequirements(ReduceWindowOp op, const Nest &nest,
                       const Schedule &schedule);

//===----------------------------------------------------------------------===//
// Rules that several strategies apply
//===----------------------------------------------------------------------===//

/// Refuses vectors along columns that are cut into uneven bins. All lanes of a
/// vector of outputs must visit the same number of taps.
Refusal refuseUnevenColumns(const Nest &nest, const Schedule &schedule);

/// Refuses a window without taps.
Refusal refuseEmptyWindow(const Nest &nest);
/// Refuses that too, and bins that differ in size on any axis.
Refusal refuseUnevenBins(const Nest &nest);

/// Refuses an accumulator of so many `vectors` that the code would grow too
/// long.
Refusal refuseWideAccumulator(ReduceWindowOp op, const Schedule &schedule,
                              int64_t vectors);

/// The most scratch memory of a constant size that a thread may take.
/// `--pool-outline-tasks` moves a large buffer from the stack to the heap.
inline constexpr int64_t kMaxScratchBytes = 256 << 10;

/// The most scratch memory that a thread may take through `HeapScratch`.
inline constexpr int64_t kMaxHeapScratchBytes = 16 << 20;

/// Refuses more than `limit` bytes of scratch memory.
Refusal refuseLargeScratch(int64_t bytes, int64_t limit = kMaxScratchBytes);

/// Caps a factor of a scratch size, so that products of a few cannot overflow.
/// A size that reaches the cap is refused anyway.
inline Int capScratchFactor(Int x) { return min(x, kMaxHeapScratchBytes); }

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_LEGALITY_H
