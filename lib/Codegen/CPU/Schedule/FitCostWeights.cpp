// `--pool-fit-cpu-cost` finds the weights with which the cost model chooses
// best among schedules whose times are known.

#include "Codegen/CPU/Passes.h"

#include "Codegen/CPU/Schedule/CostModel.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::pool {
#define GEN_PASS_DEF_FITCPUCOSTPASS
#include "Codegen/CPU/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::cpu {

namespace {
struct NamedWeight {
  StringLiteral name;
  double CostWeights::*member;
};

struct TimedSchedule {
  Problem problem;
  Schedule schedule;
  /// The logarithm of its time over that of the op's fastest schedule.
  double regret;
};
using TimedOp = std::vector<TimedSchedule>;
} // namespace

#define POOL_WEIGHT(name) {#name, &CostWeights::name}
/// The weights that are costs. The others are sizes, thresholds and fractions.
static constexpr NamedWeight kFittedWeights[] = {
    POOL_WEIGHT(alignedLoad),
    POOL_WEIGHT(unalignedLoad),
    POOL_WEIGHT(gatherLane),
    POOL_WEIGHT(store),
    POOL_WEIGHT(wideShuffle),
    POOL_WEIGHT(narrowShuffle),
    POOL_WEIGHT(straddlingShuffleScale),
    POOL_WEIGHT(stridedChannelsScale),
    POOL_WEIGHT(borderMask),
    POOL_WEIGHT(tapIndex),
    POOL_WEIGHT(nativeCombine),
    POOL_WEIGHT(maskedFloatExtremum),
    POOL_WEIGHT(unmaskedFloatExtremum),
    POOL_WEIGHT(combineWithIndex),
    POOL_WEIGHT(combinePacked),
    POOL_WEIGHT(indexPacking),
    POOL_WEIGHT(power),
    POOL_WEIGHT(stateConversion),
    POOL_WEIGHT(prologueOp),
    POOL_WEIGHT(epilogueOp),
    POOL_WEIGHT(loopIteration),
    POOL_WEIGHT(loopSetUp),
    POOL_WEIGHT(dependentIteration),
    POOL_WEIGHT(laneStepWithIndex),
    POOL_WEIGHT(registerMovesPerInstruction),
    POOL_WEIGHT(spill),
    POOL_WEIGHT(pick),
    POOL_WEIGHT(partialLoad),
    POOL_WEIGHT(binBounds),
    POOL_WEIGHT(pickSetUp),
    POOL_WEIGHT(laneIndices),
    POOL_WEIGHT(ringLoad),
    POOL_WEIGHT(scratchLoad),
    POOL_WEIGHT(scratchBeyondL1),
    POOL_WEIGHT(reloadFromL2),
    POOL_WEIGHT(cachedTileOverlap),
    POOL_WEIGHT(uncachedTileOverlap),
    POOL_WEIGHT(l2Bandwidth),
    POOL_WEIGHT(memoryBandwidth),
    POOL_WEIGHT(parallelRowsGain),
    POOL_WEIGHT(parallelRowsLoss),
    POOL_WEIGHT(planeWalkWaste),
    POOL_WEIGHT(fewStreams),
    POOL_WEIGHT(fewStreamsWaste),
    POOL_WEIGHT(manyStreams),
    POOL_WEIGHT(manyStreamsWaste),
    POOL_WEIGHT(tileWalk),
    POOL_WEIGHT(tileWalkWaste),
    POOL_WEIGHT(wholeRows),
    POOL_WEIGHT(partialRows),
    POOL_WEIGHT(latencyBoundPartialRows),
    POOL_WEIGHT(unfollowedRows),
    POOL_WEIGHT(unfollowedLongRows),
    POOL_WEIGHT(overlappedCyclesPerInstruction),
    POOL_WEIGHT(alternatingCyclesPerInstruction)};
#undef POOL_WEIGHT

/// The mean regret of choosing by the estimates. To make that smooth, schedules
/// whose estimates are close to the least one share the choice.
static double measureRegret(ArrayRef<TimedOp> ops) {
  // A schedule whose estimate is 10% higher is chosen a fifth as often.
  constexpr double kSharpness = 16;
  double total = 0;
  for (const TimedOp &timings : ops) {
    auto cycles = llvm::map_to_vector(timings, [](const TimedSchedule &timing) {
      return estimateCycles(timing.problem, timing.schedule);
    });
    double least = *llvm::min_element(cycles), shares = 0, regret = 0;
    for (auto [estimate, timing] : llvm::zip_equal(cycles, timings)) {
      double share = std::pow(least / estimate, kSharpness);
      shares += share;
      // A large loss counts more than several small ones.
      regret += share * timing.regret * (1 + timing.regret);
    }
    total += regret / shares;
  }
  return total / static_cast<double>(ops.size());
}

/// Changes one of `weights` at a time, for as long as that helps. The problems
/// of `ops` refer to them.
static void fit(CostWeights &weights, ArrayRef<TimedOp> ops) {
  // Doubling a weight must gain about 0.4%, since the old one suited other
  // CPUs.
  constexpr double kPenalty = 0.008;
  constexpr int kMostSweeps = 12;
  const CostWeights old = weights;
  auto measure = [&] {
    double loss = measureRegret(ops);
    for (NamedWeight weight : kFittedWeights)
      loss +=
          kPenalty *
          std::pow(std::log(weights.*weight.member / old.*weight.member), 2);
    return loss;
  };
  double best = measure(), before = INFINITY;
  for (int sweep = 0; sweep < kMostSweeps && best < before; ++sweep) {
    before = best;
    for (NamedWeight weight : kFittedWeights)
      for (double factor : {1.4, 1 / 1.4, 1.08, 1 / 1.08}) {
        double &value = weights.*weight.member;
        double kept = std::exchange(value, value * factor);
        if (double loss = measure(); loss < best)
          best = loss;
        else
          value = kept;
      }
  }
}

/// Reads the pairs of a schedule and a time that `op` has.
static FailureOr<TimedOp> readTimings(ReduceWindowOp op, ArrayAttr pairs,
                                      const CpuTarget &target,
                                      const CostWeights &weights) {
  TimedOp timings;
  double fastest = INFINITY;
  for (Attribute entry : pairs) {
    auto pair = dyn_cast<ArrayAttr>(entry);
    bool isPair = pair && pair.size() == 2 && isa<FloatAttr>(pair[1]);
    std::optional<Schedule> schedule =
        isPair ? Schedule::fromAttr(dyn_cast<CpuScheduleAttr>(pair[0]))
               : std::nullopt;
    if (!schedule || !(cast<FloatAttr>(pair[1]).getValueAsDouble() > 0))
      return op.emitOpError("expected a complete schedule and a time in each "
                            "of 'fit.timings', found ")
             << entry;
    if (failed(verifySchedule(op, *schedule)))
      return failure();
    double time = std::log(cast<FloatAttr>(pair[1]).getValueAsDouble());
    fastest = std::min(fastest, time);
    timings.push_back(
        {Problem(op, target, weights, *schedule), *schedule, time});
  }
  for (TimedSchedule &timing : timings)
    timing.regret -= fastest;
  return timings;
}

namespace {
struct FitCpuCost : impl::FitCpuCostPassBase<FitCpuCost> {
  using Base::Base;

  void runOnOperation() override {
    Location location = getOperation()->getLoc();
    FailureOr<CpuTarget> target = CpuTarget::get(isa, location);
    if (failed(target))
      return signalPassFailure();
    CostWeights weights;
    std::vector<TimedOp> ops;
    WalkResult read = getOperation()->walk([&](ReduceWindowOp op) {
      auto pairs = op->getAttrOfType<ArrayAttr>("fit.timings");
      if (!pairs || pairs.empty())
        return WalkResult::advance();
      FailureOr<TimedOp> timings = readTimings(op, pairs, *target, weights);
      if (failed(timings))
        return WalkResult::interrupt();
      ops.push_back(std::move(*timings));
      return WalkResult::advance();
    });
    if (read.wasInterrupted())
      return signalPassFailure();
    if (ops.empty()) {
      emitError(location, "no core op has 'fit.timings'");
      return signalPassFailure();
    }
    fit(weights, ops);
    for (auto [name, member] : kFittedWeights)
      if (weights.*member != CostWeights().*member)
        emitRemark(location)
            << llvm::formatv("{0} = {1:F2}", name, weights.*member).str();
  }
};
} // namespace

} // namespace mlir::pool::cpu
