// Estimates of how long a schedule takes.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H

#include "Codegen/CPU/Schedule/Schedule.h"

namespace mlir::pool {

/// A pooling on a CPU, in the form that one schedule sees it.
struct Problem {
  Problem(ReduceWindowOp op, const CpuTarget &target, const Schedule &schedule);

  /// The bytes of the input and the output. Sizes that are not constant are
  /// taken to be typical ones, here and below.
  double getBytes() const;
  bool staysInCache() const;

  mutable ReduceWindowOp op;
  const CpuTarget &target;
  Nest nest;
  /// `nest`, with typical sizes in place of the unknown ones.
  Nest typical;
  /// The lanes in a register.
  int64_t native;
  int64_t elementBytes;
};

/// The cycles that `schedule` takes on one core. Good for comparing only.
double estimateCycles(const Problem &problem, const Schedule &schedule);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H
