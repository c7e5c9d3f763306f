// A complete GPU schedule, and what makes one valid.

#ifndef POOL_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULE_H
#define POOL_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULE_H

#include "Codegen/Common/Nest.h"
#include "Codegen/GPU/GpuTarget.h"

namespace mlir::pool::shader {

struct Schedule {
  GpuStrategy strategy = GpuStrategy::Direct;
  /// The outputs of a thread for `direct`, and of a workgroup for the others.
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t channels = 1;
  int64_t threads = 1;

  /// Reads `attribute`, unless it is missing or incomplete.
  static std::optional<Schedule> fromAttr(GpuScheduleAttr attribute);
  GpuScheduleAttr toAttr(MLIRContext *context) const;
};

/// Whether a tap takes so much code that a kernel should have only one copy.
bool hasCostlyTaps(ReduceWindowOp op);

/// Whether the window is the same for all outputs, and known now.
bool hasConstantWindow(const Axis &axis);

/// Why `op` cannot run with `schedule`, or nothing.
std::optional<StringRef> findObstacle(ReduceWindowOp op, const Nest &nest,
                                      const Schedule &schedule,
                                      const GpuTarget &target);
/// Reports that as an error.
LogicalResult verifySchedule(ReduceWindowOp op, const Nest &nest,
                             const Schedule &schedule, const GpuTarget &target);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULE_H
