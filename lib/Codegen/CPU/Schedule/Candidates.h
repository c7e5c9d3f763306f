// Searches the schedules of one strategy for the one that is estimated fastest.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_CANDIDATES_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_CANDIDATES_H

#include "Codegen/CPU/Schedule/Problem.h"

#include <cmath>

namespace mlir::pool::cpu {

struct Candidate {
  Schedule schedule;
  /// The estimated time, which is infinite if the op cannot run this way.
  double cycles;

  bool isPossible() const { return std::isfinite(cycles); }
};

/// The fastest schedule that keeps every field that `request` sets. If none is
/// possible, returns the first that was tried, for use in an error message.
Candidate findBestCandidate(ReduceWindowOp op, const CpuTarget &target,
                            const CostWeights &weights,
                            CpuScheduleAttr request);

/// All that `findBestCandidate` compares, the impossible ones included.
SmallVector<Candidate> listCandidates(ReduceWindowOp op,
                                      const CpuTarget &target,
                                      const CostWeights &weights,
                                      CpuScheduleAttr request);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_CANDIDATES_H
