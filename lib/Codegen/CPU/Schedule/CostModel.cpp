#include "Codegen/CPU/Schedule/CostModel.h"

#include "Codegen/CPU/Emit/Reducer.h"
#include "Codegen/CPU/Emit/Taps.h"
#include "Codegen/CPU/Strategy.h"
#include "Dialect/IR/Combiners.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::pool::cpu {

/// The ops in a prologue or an epilogue that become instructions. A power
/// counts as `power` of them.
static double countScalarOps(Region &region, double power) {
  double count = 0;
  for (Operation &op : region.front().without_terminator())
    if (!op.hasTrait<OpTrait::ConstantLike>())
      count += isa<math::PowFOp>(op) ? power : 1;
  return count;
}

static double getCombineCost(const Problem &problem, const Schedule &schedule,
                             Type stateType) {
  const CostWeights &weights = problem.weights;
  if (schedule.packsIndices(problem.op))
    return weights.combinePacked;
  // Half of that work is on the indices, which may fill several registers for
  // one of narrow values.
  if (problem.op.getTieRule())
    return weights.combineWithIndex / 2 *
           (1 + std::max(1.0, 32.0 / stateType.getIntOrFloatBitWidth()));
  if (!isa<FloatType>(stateType) || isSum(problem.op.getCombiner()) ||
      problem.target.hasIeeeMaximum)
    return weights.nativeCombine;
  // Among the targets, only those with mask registers have fast masked stores.
  bool hasMaskRegisters = problem.target.maskedStoreBits <= 32;
  return hasMaskRegisters ? weights.maskedFloatExtremum
                          : weights.unmaskedFloatExtremum;
}

CostTerms::CostTerms(const Problem &problem, const Schedule &schedule)
    : problem(problem), schedule(schedule), weights(problem.weights),
      nest(problem.typical), rows(nest.rows()), columns(nest.columns()) {
  vectorColumns = toDouble(schedule.getVectorColumns(nest));
  registersPerVector = toDouble(problem.countRegisters(schedule.lanes));
  rowVectors = std::ceil(toDouble(columns.output) / vectorColumns);
  tileRows = toDouble(schedule.tileRows ? min(schedule.tileRows, rows.output)
                                        : rows.output);

  bool isAligned = schedule.isAlongChannels() &&
                   (nest.channels % problem.registerLanes).is(0);
  load = isAligned ? weights.alignedLoad : weights.unalignedLoad;
  if (schedule.isAlongChannels() && !(nest.channels % schedule.lanes).is(0))
    load +=
        weights.partialLoad / toDouble(ceilDiv(nest.channels, schedule.lanes));

  ReduceWindowOp op = problem.op;
  Type stateType = Reducer::getStateType(op, schedule);
  double conversion =
      stateType == op.getAccumulatorType() ? 0 : weights.stateConversion;
  if (schedule.packsIndices(op))
    conversion = weights.indexPacking;
  double power = weights.power *
                 toDouble(ceilDiv(schedule.lanes, problem.fullLanes)) /
                 registersPerVector;
  prepare =
      countScalarOps(op.getPrologue(), power) * weights.prologueOp + conversion;
  finish = countScalarOps(op.getEpilogue(), power) * weights.epilogueOp +
           conversion + weights.store;
  combine = getCombineCost(problem, schedule, stateType);

  shuffle = stateType.getIntOrFloatBitWidth() < 32 ? weights.narrowShuffle
                                                   : weights.wideShuffle;
  if (!llvm::isPowerOf2_64(schedule.lanes))
    shuffle *= weights.straddlingShuffleScale;
}

double CostTerms::countTaps(ArrayRef<Axis> axes) const {
  double taps = 1;
  for (const Axis &axis : axes)
    taps *= toDouble(min(axis.window, axis.input));
  return taps;
}

double CostTerms::getStridedLoad() const {
  double stride = toDouble(columns.stride);
  if (schedule.isAlongChannels() || vectorColumns == 1 || stride == 1)
    return load;
  if (stride > kMaxShuffledStride)
    return weights.gatherLane * toDouble(problem.registerLanes);
  return load + shuffle * (stride - 1);
}

double CostTerms::getCarry() const {
  int64_t lanes = schedule.lanes;
  bool isRegular =
      llvm::isPowerOf2_64(lanes) || lanes % problem.registerLanes == 0;
  return isRegular ? 0 : weights.gatherLane * toDouble(lanes);
}

double CostTerms::getReload(double rowsApart) const {
  double rowBytes =
      toDouble(columns.input * nest.channels * problem.elementBytes);
  bool hasLeftL1 = rowsApart * rowBytes > toDouble(problem.target.l1Bytes);
  return hasLeftL1 ? weights.reloadFromL2 : 0;
}

double CostTerms::getLineWaste() const {
  double skippedShare =
      1 - std::min(toDouble(schedule.lanes) / toDouble(nest.channels), 1.0);
  return skippedShare * kCacheLineBytes /
         toDouble(schedule.lanes * problem.elementBytes);
}

double CostTerms::getTileWalkSlowdown() const {
  return weights.tileWalk + weights.tileWalkWaste * getLineWaste();
}

/// The bytes per cycle of the nearest level of memory that holds the buffers.
/// Buffers of a dynamic size are taken to be in the L2 cache, since a schedule
/// with few instructions loses little in main memory, but not the reverse.
static double getBandwidth(const Problem &problem) {
  if (problem.staysInCache() || !problem.hasStaticInput())
    return problem.weights.l2Bandwidth;
  if (problem.getBytes() <= problem.weights.sharedCacheBytes)
    return toDouble(problem.target.sharedCacheBandwidth);
  return problem.weights.memoryBandwidth;
}

double estimateCycles(const Problem &problem, const Schedule &schedule) {
  Cost cost =
      getStrategy(schedule.strategy).estimateCost(CostTerms(problem, schedule));

  double instructions = cost.rowInstructions;
  for (const Axis &axis : problem.typical.allButColumns())
    instructions *= toDouble(axis.output);
  if (schedule.isAlongChannels())
    instructions *= toDouble(ceilDiv(problem.typical.channels, schedule.lanes));
  double memoryCycles =
      problem.getBytes() * cost.memorySlowdown / getBandwidth(problem);

  const CostWeights &weights = problem.weights;
  if (cost.timing == Timing::Alternating)
    return instructions * weights.alternatingCyclesPerInstruction +
           memoryCycles * weights.alternatingMemoryShare;
  // The overlap is not perfect, so this is a little more than the maximum.
  return std::hypot(instructions * weights.overlappedCyclesPerInstruction,
                    memoryCycles);
}

} // namespace mlir::pool::cpu
