#include "Codegen/CPU/Schedule/Candidates.h"

#include "Codegen/CPU/Schedule/CostModel.h"
#include "Codegen/CPU/Schedule/Legality.h"

#include <limits>

namespace mlir::pool::cpu {

static constexpr double kImpossible = std::numeric_limits<double>::infinity();

/// Gives `schedule` the tile `requestedTile`, or else the strategy's choice,
/// and estimates its time.
static Candidate tileAndEstimate(const Problem &problem, Schedule schedule,
                                 DenseI64ArrayAttr requestedTile) {
  const Strategy &strategy = getStrategy(schedule.strategy);
  // Lanes that split a column are refused below, and no tile suits them.
  bool holdsWholeColumns =
      schedule.lanes % schedule.getVectorChannels(problem.nest) == 0;
  if (requestedTile) {
    schedule.tileRows = requestedTile[0];
    schedule.tileColumns = requestedTile[1];
    schedule.tileChannels = requestedTile[2];
  } else if (holdsWholeColumns) {
    strategy.chooseTile(problem, schedule);
  }
  if (findBadSize(problem.op, problem.nest, schedule))
    return {schedule, kImpossible};

  double cycles = estimateCycles(problem, schedule);
  if (strategy.takesLongToCompile(problem, schedule))
    cycles *= problem.weights.longCompileScale;
  return {schedule, cycles};
}

/// Appends a candidate for each vector width, given the strategy, the lane axis
/// and the unroll factor of `schedule`.
static void addWidths(const Problem &problem, Schedule schedule,
                      CpuScheduleAttr request,
                      SmallVectorImpl<Candidate> &candidates) {
  // A dynamic number of channels is expected to be large.
  bool isUnlikely = schedule.isAlongColumns() && !request.getAlong() &&
                    !problem.nest.channels.getConstant();
  if (isUnlikely || findObstacle(problem.op, problem.nest, schedule))
    return candidates.push_back({schedule, kImpossible});
  Choices widths =
      request.getLanes()
          ? Choices{*request.getLanes()}
          : getStrategy(schedule.strategy).listLanes(problem, schedule);
  for (int64_t lanes : widths) {
    schedule.lanes = lanes;
    candidates.push_back(tileAndEstimate(problem, schedule, request.getTile()));
  }
}

SmallVector<Candidate> listCandidates(ReduceWindowOp op,
                                      const CpuTarget &target,
                                      const CostWeights &weights,
                                      CpuScheduleAttr request) {
  const Strategy &strategy = getStrategy(request.getStrategy());
  SmallVector<LaneAxis, 2> axes = strategy.listLaneAxes();
  if (request.getAlong())
    axes = {*request.getAlong()};
  Choices unrolls = strategy.listUnrolls();
  if (request.getUnroll())
    unrolls = {*request.getUnroll()};

  SmallVector<Candidate> candidates;
  for (LaneAxis along : axes) {
    for (int64_t unroll : unrolls) {
      Schedule schedule{request.getStrategy(), along};
      schedule.unroll = unroll;
      addWidths(Problem(op, target, weights, schedule), schedule, request,
                candidates);
    }
  }
  return candidates;
}

Candidate findBestCandidate(ReduceWindowOp op, const CpuTarget &target,
                            const CostWeights &weights,
                            CpuScheduleAttr request) {
  SmallVector<Candidate> candidates =
      listCandidates(op, target, weights, request);
  Candidate best = candidates.front();
  for (const Candidate &candidate : candidates)
    if (candidate.cycles < weights.clearlyFasterShare * best.cycles)
      best = candidate;
  return best;
}

} // namespace mlir::pool::cpu
