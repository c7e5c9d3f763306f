#include "Codegen/CPU/Schedule/Problem.h"

#include "Codegen/CPU/Emit/Reducer.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::cpu {

Problem::Problem(ReduceWindowOp op, const CpuTarget &target,
                 const CostWeights &weights, const Schedule &schedule)
    : op(op), target(target), weights(weights), nest(schedule.getNest(op)),
      typical(nest.withTypicalSizes()),
      registerLanes(target.getLanes(Reducer::getStateType(op, schedule))),
      elementBytes(getElementBytes(op.getInput().getType())) {
  // Vectors along the columns are only for few channels.
  if (schedule.isAlongColumns() && !nest.channels.getConstant())
    typical.channels = 4;
}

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
