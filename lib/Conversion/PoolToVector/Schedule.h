// A complete CPU schedule, and what makes one valid.

#ifndef POOL_LIB_CONVERSION_POOLTOVECTOR_SCHEDULE_H
#define POOL_LIB_CONVERSION_POOLTOVECTOR_SCHEDULE_H

#include "Conversion/PoolToVector/Nest.h"

namespace mlir::pool {

struct Schedule {
  CpuStrategy strategy = CpuStrategy::Direct;
  LaneAxis along = LaneAxis::Channels;
  int64_t lanes = 1;
  /// The outputs in a unit of work, or 0 for all.
  int64_t tileRows = 0;
  int64_t tileColumns = 0;
  int64_t tileChannels = 0;

  /// Reads `attribute`, unless it is missing or incomplete.
  static std::optional<Schedule> fromAttr(CpuScheduleAttr attribute);
  CpuScheduleAttr toAttr(MLIRContext *context) const;

  /// The output columns in a vector, and the channels of each.
  int64_t getVectorColumns(const Nest &nest) const;
  int64_t getVectorChannels(const Nest &nest) const;
};

/// The most stack that a kernel takes for partial results.
inline constexpr int64_t kMaxScratchBytes = 256 << 10;

/// Why the op cannot run with this strategy and lane axis, or nothing.
std::optional<StringRef> findObstacle(ReduceWindowOp op, const Nest &nest,
                                      CpuStrategy strategy, LaneAxis along);

/// The elements in one row of the separable strategy's scratch buffers.
int64_t getScratchPitch(const Nest &nest, const Schedule &schedule);
/// The size of all its scratch buffers. Saturates.
int64_t getScratchBytes(ReduceWindowOp op, const Nest &nest,
                        const Schedule &schedule);

/// Reports an error on `op` if it cannot run with `schedule`.
LogicalResult verifySchedule(ReduceWindowOp op, const Nest &nest,
                             const Schedule &schedule);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOVECTOR_SCHEDULE_H
