// The facts about an op and a CPU from which a schedule is chosen.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_PROBLEM_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_PROBLEM_H

#include "Codegen/CPU/CpuTarget.h"
#include "Codegen/CPU/Schedule/CostWeights.h"
#include "Codegen/CPU/Schedule/Schedule.h"

namespace mlir::pool::cpu {

/// An op on a CPU. Strategies group the op's axes differently, so a problem
/// belongs to the strategy, the lane axis and the unroll factor of a schedule.
struct Problem {
  Problem(ReduceWindowOp op, const CpuTarget &target,
          const CostWeights &weights, const Schedule &schedule);

  /// The size of the input and the output together, from the typical sizes.
  double getBytes() const;
  /// Whether the input is known to be small enough that it and the output stay
  /// in the L2 cache.
  bool staysInCache() const;
  /// Whether they are so far beyond it that the order of the reads matters.
  bool isLatencyBound() const;

  bool hasStaticInput() const {
    return nest.count(&Axis::input).getConstant().has_value();
  }
  bool hasStaticOutput() const {
    return nest.count(&Axis::output).getConstant().has_value();
  }

  /// The registers that a vector of `lanes` partial results takes.
  int64_t countRegisters(int64_t lanes) const {
    return llvm::divideCeilSigned(lanes, registerLanes);
  }

  mutable ReduceWindowOp op;
  const CpuTarget &target;
  const CostWeights &weights;
  /// The op's axes, in which dynamic sizes are unknown.
  Nest nest;
  /// The op's axes with a typical constant in place of each unknown size.
  Nest typical;
  /// The partial results that fit in one register.
  int64_t registerLanes;
  /// The fewest lanes that fill a register in each step. It is more than
  /// `registerLanes` if powers of f64 are computed in f32.
  int64_t fullLanes;
  /// The size of an input element.
  int64_t elementBytes;
};

/// The value of `x`, which must be a constant, as any formula of the sizes in
/// `Problem::typical` is.
inline int64_t toInteger(Int x) {
  assert(x.getConstant() && "expected a constant");
  return *x.getConstant();
}

/// The value of `x`, which must be a constant, for use in a cost formula.
inline double toDouble(Int x) { return static_cast<double>(toInteger(x)); }

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_PROBLEM_H
