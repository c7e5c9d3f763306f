// A complete CPU schedule, and what makes one valid.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H

#include "Codegen/CPU/CpuTarget.h"
#include "Codegen/Common/Nest.h"

namespace mlir::pool {

struct Schedule {
  CpuStrategy strategy = CpuStrategy::Direct;
  LaneAxis along = LaneAxis::Channels;
  int64_t lanes = 1;
  /// The outputs in a unit of work, or 0 for all.
  int64_t tileRows = 0;
  int64_t tileColumns = 0;
  int64_t tileChannels = 0;
  int64_t unroll = 1;

  /// Reads `attribute`, unless it is missing or incomplete.
  static std::optional<Schedule> fromAttr(CpuScheduleAttr attribute);
  CpuScheduleAttr toAttr(MLIRContext *context) const;

  bool isUnrollable() const {
    return strategy != CpuStrategy::Separable &&
           strategy != CpuStrategy::Blocked;
  }
  /// The form of `nest` that this schedule's sizes refer to.
  Nest adapt(ReduceWindowOp op, Nest nest) const;

  /// The output columns in a vector, and the channels of each.
  int64_t getVectorColumns(const Nest &nest) const;
  int64_t getVectorChannels(const Nest &nest) const;
};

/// Why the op cannot run with the strategy and the lane axis of `schedule`.
std::optional<StringRef> findObstacle(ReduceWindowOp op, const Nest &nest,
                                      const Schedule &schedule);
/// Why it cannot run with the sizes of `schedule`, whose strategy is possible.
std::optional<std::string> findBadSize(ReduceWindowOp op, const Nest &nest,
                                       const Schedule &schedule);

/// Reports an error on `op` if it cannot run with `schedule`.
LogicalResult verifySchedule(ReduceWindowOp op, const Nest &nest,
                             const Schedule &schedule);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
