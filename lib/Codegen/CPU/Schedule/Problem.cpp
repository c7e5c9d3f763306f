#include "Codegen/CPU/Schedule/Problem.h"

#include "Codegen/CPU/Emit/Reducer.h"
#include "Codegen/Common/Powers.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::cpu {

static bool hasApproximatePower(ReduceWindowOp op) {
  return op.getAccumulatorType().isF64() &&
         op.walk([](math::PowFOp power) {
             return isApproximate(power) ? WalkResult::interrupt()
                                         : WalkResult::advance();
           }).wasInterrupted();
}

Problem::Problem(ReduceWindowOp op, const CpuTarget &target,
                 const CostWeights &weights, const Schedule &schedule)
    : op(op), target(target), weights(weights), nest(schedule.getNest(op)),
      typical(
          nest.withTypicalSizes(/*hasFewChannels=*/schedule.isAlongColumns())),
      registerLanes(target.getLanes(Reducer::getStateType(op, schedule))),
      fullLanes(hasApproximatePower(op)
                    ? target.getLanes(Float32Type::get(op.getContext()))
                    : registerLanes),
      elementBytes(getElementBytes(op.getInput().getType())) {}

double Problem::getBytes() const {
  double inputs = 1, outputs = 1;
  for (const Axis &axis : typical.axes) {
    inputs *= toDouble(axis.input);
    outputs *= toDouble(axis.output);
  }
  return (inputs + outputs) * toDouble(typical.channels * elementBytes);
}

bool Problem::isLatencyBound() const {
  return getBytes() > weights.latencyBoundL2Multiple * toDouble(target.l2Bytes);
}

bool Problem::staysInCache() const {
  return hasStaticInput() &&
         getBytes() <= weights.usableL2Share * toDouble(target.l2Bytes);
}

} // namespace mlir::pool::cpu
