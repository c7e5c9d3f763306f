// The layout, needs and candidates of the rolling strategy.

#include "Codegen/CPU/Strategies/Rolling/Rolling.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Schedule/TileSizes.h"
#include "Codegen/CPU/Schedule/VectorWidths.h"
#include "Dialect/Utils/Lanes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::cpu {

RollingLayout::RollingLayout(const Nest &nest, const Schedule &schedule)
    : reducesAcrossFirst(nest.rows().stride.is(1)), lanes(schedule.lanes) {
  int64_t vectorColumns = schedule.getVectorColumns(nest);
  Int inputColumns = nest.columns().getSpan(schedule.unroll * vectorColumns);
  spanVectors = toInteger(ceilDiv(inputColumns, vectorColumns));

  SmallVector<Phase> phases = getPhases(nest.rows());
  int64_t historyRows = 0;
  for (Phase phase : phases)
    historyRows += phase.getLag();
  historyVectors =
      historyRows * (reducesAcrossFirst ? schedule.unroll : spanVectors);
  // The first phase has the most taps.
  warmUpRows = phases.front().getLag();
}

bool RollingLayout::keepsHistoryInRegisters(const CpuTarget &target,
                                            Type stateType) const {
  // A quarter of the registers is left for the row that is being reduced.
  int64_t available = target.registers * 3 / 4;
  return historyVectors *
             llvm::divideCeilSigned(lanes, target.getLanes(stateType)) <=
         available;
}

//===----------------------------------------------------------------------===//
// Its needs. It has no loop over taps, so these limits bound its code size.
//===----------------------------------------------------------------------===//

/// The longest dilated window, and the longest stride.
static constexpr int64_t kMaxRollingExtent = 2048;
/// The most taps on the outer axes, each of which repeats all loads of a row.
static constexpr int64_t kMaxRollingPlanes = 8;
/// The most vectors in one input row of a strip.
static constexpr int64_t kMaxRollingSpan = 128;

static bool hasConstantWindow(const Axis &axis) {
  return axis.window.getConstant() && axis.stride.getConstant() &&
         axis.dilation.getConstant();
}

static Refusal refuseLongRollingCode(const Nest &nest) {
  if (!llvm::all_of(nest.axes, hasConstantWindow))
    return "the rolling strategy needs a constant window, stride and dilation";
  for (const Axis &axis : nest.axes)
    if (toInteger(max(axis.getExtent(), axis.stride)) > kMaxRollingExtent)
      return llvm::formatv("the rolling strategy takes no dilated window or "
                           "stride of over {0} elements",
                           kMaxRollingExtent);
  int64_t planes = 1;
  for (const Axis &axis : nest.outerAxes()) {
    planes *= toInteger(axis.window);
    if (planes > kMaxRollingPlanes)
      return llvm::formatv("the rolling strategy takes at most {0} taps on the "
                           "axes outside the rows and the columns",
                           kMaxRollingPlanes);
  }
  return std::nullopt;
}

/// A row of a strip with more registers than this does not stay in registers,
/// and takes long to compile.
static constexpr int64_t kMaxQuickSpanRegisters = 24;
/// The most loads for one output row that compile quickly.
static constexpr int64_t kMaxQuickLoads = 96;
/// The most loads for one output row that compile quickly if each needs a loop,
/// because its mask is dynamic and the CPU has no masked load.
static constexpr int64_t kMaxQuickLoopedLoads = 24;

/// The most vectors in a strip of a dynamic shape, which has code both for
/// whole strips and for those at a border.
static constexpr int64_t kMaxQuickDynamicUnroll = 4;

static bool hasLongRollingCode(const Problem &problem,
                               const Schedule &schedule) {
  const Nest &nest = problem.nest;
  int64_t spanRegisters = RollingLayout(nest, schedule).spanVectors *
                          problem.countRegisters(schedule.lanes);
  Int loads = spanRegisters * min(nest.rows().stride, nest.rows().window);
  for (const Axis &axis : nest.outerAxes())
    loads = loads * axis.window;
  bool loadsInLoops =
      8 * problem.elementBytes < problem.target.maskedLoadBits &&
      !problem.hasStaticInput();
  return spanRegisters > kMaxQuickSpanRegisters ||
         (schedule.unroll > kMaxQuickDynamicUnroll &&
          !nest.columns().output.getConstant()) ||
         toInteger(loads) >
             (loadsInLoops ? kMaxQuickLoopedLoads : kMaxQuickLoads);
}

//===----------------------------------------------------------------------===//
// Its tiles
//===----------------------------------------------------------------------===//

/// The rows that a core reads side by side at full speed from the L2 cache.
/// Each row of a tile is a stream that the next strip resumes.
static constexpr int64_t kCachedStreams = 8;
/// The rows that a core reads side by side at full speed from beyond L2.
static constexpr int64_t kUncachedStreams = 4;

/// Each tile repeats the warm-up, so it should be this many times as tall.
/// Along the channels, tall tiles also cost speed, so the multiple is smaller.
static constexpr int64_t kWarmUpsPerChannelTile = 2, kWarmUpsPerColumnTile = 16;

/// This many vectors of channels give the threads enough tiles on their own.
static constexpr int64_t kEnoughChannelVectors = 4;

static void chooseRollingTile(const Problem &problem, Schedule &schedule) {
  // A tile of a whole plane warms up only once for each strip.
  if (hasWholeVectorsOfChannels(problem, schedule) && problem.staysInCache() &&
      (problem.nest.channels >= kEnoughChannelVectors * schedule.lanes)
          .isTrue()) {
    schedule.tileRows = schedule.tileColumns = 0;
    schedule.tileChannels = schedule.lanes;
    return;
  }

  chooseTileForThreads(problem, schedule,
                       {/*rows=*/1, /*vectors=*/schedule.unroll});
  int64_t warmUp = RollingLayout(problem.nest, schedule).warmUpRows;
  if (schedule.isAlongChannels()) {
    int64_t streams =
        problem.staysInCache() ? kCachedStreams : kUncachedStreams;
    schedule.tileRows = splitRowsEvenly(
        problem, std::max(streams, kWarmUpsPerChannelTile * warmUp));
  } else if (schedule.tileRows) {
    schedule.tileRows =
        splitRowsEvenly(problem, std::max({schedule.tileRows, kCachedStreams,
                                           kWarmUpsPerColumnTile * warmUp}));
  }
}

//===----------------------------------------------------------------------===//
// The strategy
//===----------------------------------------------------------------------===//

/// Up to this many channels are too few to be the columns of a strip.
static constexpr int64_t kFewChannels = 8;

namespace {
class RollingStrategy final : public Strategy {
  StringRef describeStrength() const override {
    return "the windows in a strip of columns can share their loads and "
           "partial results";
  }

  /// Reducing down needs no shuffles. So if only the columns are pooled, they
  /// become the rows, and the channels become the columns.
  void adaptNest(ReduceWindowOp op, Nest &nest,
                 const Schedule &schedule) const override {
    if (schedule.isAlongColumns() && !nest.rows().pooled &&
        !(nest.channels <= kFewChannels).isTrue())
      return nest.turnChannelsIntoColumns();
    Strategy::adaptNest(op, nest, schedule);
  }

  bool sharesWork() const override { return true; }

  Refusal findObstacle(ReduceWindowOp op, const Nest &nest,
                       const Schedule &schedule) const override {
    if (Refusal refusal = refuseUnevenBins(nest))
      return refusal;
    return refuseLongRollingCode(nest);
  }

  Refusal findBadSize(ReduceWindowOp op, const Nest &nest,
                      const Schedule &schedule) const override {
    RollingLayout layout(nest, schedule);
    if (layout.spanVectors > kMaxRollingSpan)
      return llvm::formatv("expected at most {0} vectors in one input row of a "
                           "strip, found {1}",
                           kMaxRollingSpan, layout.spanVectors);
    return refuseLargeScratch(
        layout.getScratchElements() *
        getElementBytes(Reducer::getStateType(op, schedule)));
  }

  Choices listUnrolls() const override { return {1, 2, 3, 4, 5, 6, 7, 8}; }

  /// Unrolling widens a strip, so only the narrowest vector is tried. It is
  /// narrower than a register only if its size is a power of two, since LLVM
  /// would take any other size through the loop as scalars.
  Choices listLanes(const Problem &problem,
                    const Schedule &schedule) const override {
    LaneRun run = LaneRun::ofOutputs(problem, schedule);
    int64_t lanes = llvm::isPowerOf2_64(run.coveringWidth)
                        ? std::min(run.coveringWidth, run.step)
                        : run.step;
    return {std::min(lanes, kMaxLanes)};
  }

  void chooseTile(const Problem &problem, Schedule &schedule) const override {
    chooseRollingTile(problem, schedule);
  }

  Cost estimateCost(const CostTerms &terms) const override {
    return estimateRollingCost(terms);
  }

  bool takesLongToCompile(const Problem &problem,
                          const Schedule &schedule) const override {
    return hasLongRollingCode(problem, schedule);
  }

  void emit(const Kernel &kernel) const override { emitRolling(kernel); }

  Int getPrefetchDistance(const Kernel &kernel, StrideOf strideOf,
                          int64_t elements) const override {
    return getPrefetchDistanceDownRows(kernel, strideOf, elements);
  }
};
} // namespace

const Strategy &getRollingStrategy() {
  static const RollingStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::cpu
