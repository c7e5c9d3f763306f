// The schedules that are worth comparing for an op.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_CANDIDATES_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_CANDIDATES_H

#include "Codegen/CPU/Schedule/Schedule.h"

namespace mlir::pool {

struct Candidate {
  Schedule schedule;
  /// The estimated time, which is infinite if the op cannot run that way.
  double cycles;
};

/// The fastest schedule that keeps what `request` says.
Candidate findBestCandidate(ReduceWindowOp op, const CpuTarget &target,
                            CpuScheduleAttr request);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_CANDIDATES_H
