// The scratch memory, needs, candidates and cost of the separable strategy.

#include "Codegen/CPU/Strategies/Separable/Separable.h"

#include "Codegen/CPU/Schedule/CostModel.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Schedule/TileSizes.h"
#include "Codegen/CPU/Schedule/VectorWidths.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"

#include <cmath>

namespace mlir::pool::cpu {

//===----------------------------------------------------------------------===//
// Its scratch memory
//===----------------------------------------------------------------------===//

int64_t getColumnLanes(const Nest &nest) {
  return static_cast<int64_t>(
      llvm::PowerOf2Ceil(nest.channels.constantOr(kMostDynamicChannels)));
}

Bool shouldScan(const Nest &nest) {
  // From this window on, two scans take fewer steps than runs do.
  constexpr int64_t kLeastScannedWindow = 96;
  const Axis &axis = nest.columns();
  return Bool(
             (axis.dilation * nest.channels <= kMostDynamicChannels).isTrue()) &
         (getLeastWidth(axis) >= kLeastScannedWindow);
}

bool usesAcrossPasses(const Nest &nest, const Schedule &schedule) {
  const Axis &axis = nest.columns();
  return schedule.isAlongColumns() &&
         (axis.bins || !areConstant({axis.window, nest.channels}) ||
          !(axis.stride <= kMaxShuffledStride).isTrue() ||
          shouldScan(nest).isTrue());
}

/// A bound on the input columns from one window to the next.
static Int getMostStep(const Axis &axis) {
  return capScratchFactor(axis.bins ? getLeastWidth(axis) : axis.stride);
}

/// The most elements that a scratch row takes, for `columns` outputs.
static Int getSeparablePitch(const Nest &nest, const Schedule &schedule,
                             Int columns) {
  auto roundUp = [](Int x, int64_t step) { return ceilDiv(x, step) * step; };
  const Axis &axis = nest.columns();
  columns = max(columns, 1);
  if (!usesAcrossPasses(nest, schedule))
    columns = roundUp(columns, schedule.getVectorColumns(nest));
  Int inputs = (columns - 1) * getMostStep(axis) +
               capScratchFactor(getColumnReach(axis));
  Int channels = schedule.isAlongColumns() ? min(nest.channels, kMaxLanes)
                                           : schedule.lanes;
  // The extra vector lets every pass over a row end with a whole vector.
  return roundUp(inputs * channels +
                     getColumnLanes(nest) * schedule.isAlongColumns(),
                 schedule.lanes) +
         schedule.lanes;
}

SeparableScratch::SeparableScratch(ReduceWindowOp op, const Nest &nest,
                                   const Schedule &schedule)
    : tileColumns(schedule.tileColumns),
      sets(usesAcrossPasses(nest, schedule) ? 3 : 2) {
  // The most outputs that a tile has on an axis. If nothing bounds them, any
  // number that is too large for the scratch memory will do.
  auto getMostOutputs = [](int64_t tileSize, const Axis &axis) {
    return std::min(tileSize ? tileSize : kMaxHeapScratchBytes,
                    axis.output.constantOr(kMaxHeapScratchBytes));
  };
  const Axis &axis = nest.columns();
  int64_t stateBytes = getElementBytes(Reducer::getStateType(op, schedule));
  int64_t columns = getMostOutputs(schedule.tileColumns, axis);
  Int widest = getSeparablePitch(nest, schedule, columns);
  if (widest.getConstant()) {
    rowsAtOnce = max(getMostOutputs(schedule.tileRows, nest.rows()), 1);
    capacity = toInteger(rowsAtOnce * capScratchFactor(widest));
    bytes = sets * capacity * stateBytes;
    return;
  }
  // Only the run time knows the size of a row, so this takes all that it may.
  capacity = kMaxScratchBytes / sets / stateBytes;
  bytes = sets * capacity * stateBytes;
  Int width = columns;
  if (schedule.tileColumns && usesAcrossPasses(nest, schedule)) {
    // A tile should be as wide as a window, but has to fit.
    Int room =
        max(capacity - getSeparablePitch(nest, schedule, 1) - schedule.lanes,
            0) /
        (getMostStep(axis) * clamp(nest.channels, 1, kMaxLanes));
    width = tileColumns =
        clamp(max(width, axis.getExtent() / getMostStep(axis)), 1, room + 1);
  }
  Int pitch = getSeparablePitch(nest, schedule, min(axis.output, width));
  // The rows should stay in the L1 cache, but be enough to share their inputs.
  constexpr int64_t kCachedSetBytes = 16 << 10;
  rowsAtOnce = min(capacity / pitch, max(kCachedSetBytes / stateBytes / pitch,
                                         max(getSweptRows(nest.rows()), 1)));
}

Int getRunLength(Int window, Int stride) {
  // About the square root of the window makes the fewest steps in all.
  Int run = 1;
  for (int64_t root : {3, 4, 5, 6, 8, 12, 16, 32, 64})
    run = select(window > root * (root - 1), root, run);
  // A run is computed at every input column, and storing it costs about as much
  // as two taps.
  constexpr int64_t kTapsPerStore = 2;
  Int tapsWithRuns = (run + kTapsPerStore) * stride + window / run;
  return select(tapsWithRuns < window, run, 1);
}

Int getSweptRows(const AxisGeometry &rows) {
  if (rows.bins)
    return 1;
  // The two sweeps and their stores take about as long as this many taps.
  constexpr int64_t kLeastSweptOverlap = 7;
  Int overlap = ceilDiv(rows.window, rows.stride);
  return select((rows.dilation == 1) & (overlap >= kLeastSweptOverlap), overlap,
                1);
}

//===----------------------------------------------------------------------===//
// Its tiles
//===----------------------------------------------------------------------===//

/// The scratch memory that a tile should stay within, if it can do so without
/// becoming narrower than a window.
static constexpr int64_t kPreferredScratchBytes = kMaxScratchBytes / 2;

/// Scans take the same time for any window, if a tile is as wide as that.
static int64_t getScratchLimit(const Nest &nest, const Schedule &schedule) {
  return schedule.isAlongColumns() && shouldScan(nest).isTrue()
             ? kMaxHeapScratchBytes
             : kMaxScratchBytes;
}

/// A tile for a window that is known only at run time. The kernel takes as many
/// of its rows at once as fit in the scratch memory.
static void chooseTileForAnyWindow(const Problem &problem, Schedule &schedule) {
  // The tile is large enough that typical windows share most of their inputs
  // with others in it, and small enough that several of its rows usually fit.
  constexpr int64_t kRows = 32, kRowElements = 1024, kLeastColumns = 32;
  schedule.tileRows = kRows;
  schedule.tileColumns = std::max(kRowElements / schedule.lanes *
                                      schedule.getVectorColumns(problem.nest),
                                  kLeastColumns);
}

/// Whether the tile of `schedule` needs at most `bytes` of scratch memory.
static bool tileFitsIn(int64_t bytes, const Problem &problem,
                       const Schedule &schedule) {
  return SeparableScratch(problem.op, problem.nest, schedule).bytes <= bytes;
}

/// If whole rows take more than the preferred scratch memory, halves the tile's
/// width until they do not. It stays a window wide, since a narrower tile would
/// mostly reduce the columns of its neighbours.
static void narrowToPreferredScratch(const Problem &problem,
                                     Schedule &schedule) {
  if (tileFitsIn(kPreferredScratchBytes, problem, schedule))
    return;
  // Halving starts from a width whose single row about fills that memory.
  constexpr int64_t kWidestTileVectors = 1024;
  int64_t vectorColumns = schedule.getVectorColumns(problem.nest);
  const Axis &axis = problem.typical.columns();
  int64_t leastColumns =
      std::max(vectorColumns, toInteger(axis.window / getMostStep(axis)));
  constexpr int64_t kMostTileColumns = 1 << 20;
  schedule.tileColumns = std::max<int64_t>(
      kWidestTileVectors * vectorColumns,
      std::min(kMostTileColumns / vectorColumns,
               llvm::divideCeilSigned(leastColumns, vectorColumns)) *
          vectorColumns);
  while (schedule.tileColumns / 2 >= leastColumns &&
         !tileFitsIn(kPreferredScratchBytes, problem, schedule))
    schedule.tileColumns /= 2;
}

/// Halves the tile's height, and then its width, until it is within the limit
/// on scratch memory or as small as it can be.
static void shrinkToScratchLimit(const Problem &problem, Schedule &schedule) {
  while (schedule.tileRows > 1 &&
         !tileFitsIn(kMaxScratchBytes, problem, schedule))
    schedule.tileRows /= 2;
  while (
      schedule.tileColumns > schedule.getVectorColumns(problem.nest) &&
      !tileFitsIn(getScratchLimit(problem.nest, schedule), problem, schedule))
    schedule.tileColumns /= 2;
}

/// Adds rows to the tile until its scratch memory fills the L1 cache.
static void growToFillL1(const Problem &problem, Schedule &schedule) {
  int64_t bytes = std::min(problem.target.l1Bytes, kPreferredScratchBytes);
  while (schedule.tileRows < toInteger(problem.typical.rows().output) &&
         tileFitsIn(bytes, problem, schedule))
    ++schedule.tileRows;
}

static void chooseSeparableTile(const Problem &problem, Schedule &schedule) {
  if (hasWholeVectorsOfChannels(problem, schedule))
    schedule.tileChannels = schedule.lanes;
  if (!getSeparablePitch(problem.nest, schedule, /*columns=*/2).getConstant())
    return chooseTileForAnyWindow(problem, schedule);

  // A tile starts as tall as a window, so that its rows share most of their
  // inputs. More rows than this gain too little to be worth narrower tiles.
  constexpr int64_t kMostInitialRows = 16;
  const Axis &rows = problem.typical.rows();
  schedule.tileRows =
      toInteger(min(min(rows.output, rows.window), kMostInitialRows));
  narrowToPreferredScratch(problem, schedule);
  shrinkToScratchLimit(problem, schedule);
  growToFillL1(problem, schedule);
  schedule.tileRows = splitRowsEvenly(problem, schedule.tileRows);
}

//===----------------------------------------------------------------------===//
// Its cost
//===----------------------------------------------------------------------===//

/// The instructions that reduce down, for one register of one row of `tall`.
static double countSeparableDown(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  const Axis &rows = terms.rows;
  double planes = terms.countTaps(terms.nest.outerAxes());
  double reload = terms.schedule.isAlongColumns()
                      ? 0
                      : terms.getReload(2) * weights.rowByRowMissShare;
  double perTap = terms.load + terms.prepare + terms.combine + reload;

  double down = planes * toDouble(rows.window) * perTap + weights.store;
  if (double swept = toDouble(getSweptRows(rows)); swept > 1) {
    // An output row reads a stride of rows, and its part of the shared ones.
    // The two sweeps combine twice, and go to the scratch memory three times.
    double reads = toDouble(rows.stride) +
                   toDouble(rows.window) / std::min(swept, terms.tileRows);
    down = planes * reads * (perTap + weights.loopIteration) +
           2 * terms.combine + 3 * weights.store;
  }

  // Each tile reads the rows again that it shares with the tile above.
  double sharedRows =
      rows.bins ? 0 : toDouble(max(rows.window - rows.stride, 0));
  return down + planes * sharedRows / terms.tileRows *
                    (terms.problem.staysInCache()
                         ? weights.cachedTileOverlap
                         : weights.uncachedTileOverlap);
}

/// How many times an input column is reduced down, on average. Neighbouring
/// tiles both do the columns that their windows share.
static double getColumnRepetition(const CostTerms &terms) {
  int64_t tileColumns = terms.schedule.tileColumns;
  if (!tileColumns || terms.columns.bins ||
      (terms.columns.output <= tileColumns).isTrue())
    return 1;
  return toDouble(terms.columns.getSpan(tileColumns)) /
         toDouble(tileColumns * terms.columns.stride);
}

/// The instructions of `AcrossPasses` for one output row, of `scratchVectors`.
static double countAcrossPasses(const CostTerms &terms, double scratchVectors) {
  const CostWeights &weights = terms.weights;
  const Axis &columns = terms.columns;
  double tap = terms.load + terms.combine;
  Int width = getLeastWidth(columns);
  double run = toDouble(getRunLength(width, /*stride=*/1));
  double everywhere =
      (toDouble(width) / run + columns.bins) * tap + weights.store;
  if (run > 1)
    everywhere += run * tap + weights.store;
  if (shouldScan(terms.nest).isTrue()) {
    double steps = std::log2(toDouble(terms.problem.registerLanes)) + 1;
    everywhere =
        2 * (steps * (terms.shuffle + terms.combine) + weights.store + tap);
  }
  double pickedRegisters = toDouble(
      terms.problem.countRegisters(getColumnLanes(terms.problem.nest)));
  double picks =
      toDouble(columns.output) *
      (weights.pick * pickedRegisters + weights.pickSetUp / terms.tileRows);
  if (!columns.bins && (columns.stride <= kMaxShuffledStride).isTrue())
    picks = columns.stride.is(1) ? 0
                                 : terms.rowVectors * terms.registersPerVector *
                                       (terms.getStridedLoad() + weights.store);
  return terms.registersPerVector * scratchVectors *
             getColumnRepetition(terms) * everywhere +
         picks;
}

static double countSeparableInstructions(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  const Axis &columns = terms.columns;
  // The vectors in a row of the input, and in a scratch row with its margins.
  double inputVectors =
      std::ceil(toDouble(columns.input) / terms.vectorColumns);
  double scratchVectors =
      columns.bins ? inputVectors
                   : std::ceil(toDouble(columns.getSpan(columns.output)) /
                               terms.vectorColumns);

  // A vector at each end of the input is partly margin.
  double margins = (scratchVectors - inputVectors + 2) * weights.store;
  double downVectors = inputVectors * getColumnRepetition(terms);
  double down = downVectors * countSeparableDown(terms);
  if (usesAcrossPasses(terms.problem.nest, terms.schedule))
    return terms.registersPerVector *
               (margins + down +
                terms.rowVectors * (terms.load + terms.finish)) +
           countAcrossPasses(terms, scratchVectors) +
           (downVectors + terms.rowVectors) * weights.loopIteration +
           downVectors * terms.rows.bins * weights.binBounds +
           weights.loopSetUp;

  double run = toDouble(getRunLength(columns.window, columns.stride));
  double runs = 0;
  if (run > 1)
    runs =
        scratchVectors * (run * (terms.load + terms.combine) + weights.store);

  double perOutput = std::ceil(toDouble(columns.window) / run) *
                     (terms.getStridedLoad() + terms.combine);
  double across = terms.rowVectors * (perOutput + terms.finish);

  // A window that is known only at run time takes a loop over its taps.
  double loopsPerVector =
      terms.problem.nest.columns().window.getConstant()
          ? weights.loopIteration
          : weights.loopSetUp +
                weights.loopIteration * toDouble(columns.window);
  return terms.registersPerVector * (margins + down + runs + across) +
         (downVectors + terms.rowVectors) * loopsPerVector + weights.loopSetUp;
}

//===----------------------------------------------------------------------===//
// The strategy
//===----------------------------------------------------------------------===//

namespace {
class SeparableStrategy final : public Strategy {
  StringRef describeStrength() const override {
    return "neighbouring windows share most of their taps";
  }

  bool sharesWork() const override { return true; }

  bool takesDynamicChannels() const override { return true; }

  Refusal findObstacle(ReduceWindowOp op, const Nest &nest,
                       const Schedule &schedule) const override {
    if (schedule.isAlongChannels())
      return refuseUnevenBins(nest);
    if (!nest.channels.getConstant() &&
        (nest.channelsDim || nest.columns().dim))
      return "an epilogue that asks for its position needs a static number of "
             "channels";
    return refuseEmptyWindow(nest);
  }

  Refusal findBadSize(ReduceWindowOp op, const Nest &nest,
                      const Schedule &schedule) const override {
    return refuseLargeScratch(SeparableScratch(op, nest, schedule).bytes,
                              getScratchLimit(nest, schedule));
  }

  SmallVector<Requirement, 2>
  getRequirements(ReduceWindowOp op, const Nest &nest,
                  const Schedule &schedule) const override {
    return {{SeparableScratch(op, nest, schedule).rowsAtOnce > 0,
             "the window is too wide for the scratch memory of the separable "
             "strategy"},
            {Bool(schedule.isAlongChannels() ||
                  nest.channels.getConstant().has_value()) |
                 (nest.channels <= kMostDynamicChannels),
             "along the columns, the separable strategy takes at most 8 "
             "channels if their number is dynamic"}};
  }

  /// With passes, the vectors serve mostly to read the input.
  Choices listLanes(const Problem &problem,
                    const Schedule &schedule) const override {
    if (!usesAcrossPasses(problem.nest, schedule))
      return Strategy::listLanes(problem, schedule);
    constexpr int64_t kMostRegisters = 4, kMostDynamicRegisters = 2;
    LaneRun run =
        LaneRun::ofGroups(problem, toInteger(problem.typical.columns().input),
                          problem.nest.channels.constantOr(1));
    return listWidths(problem, run,
                      problem.hasStaticOutput() ? kMostRegisters
                                                : kMostDynamicRegisters);
  }

  void chooseTile(const Problem &problem, Schedule &schedule) const override {
    chooseSeparableTile(problem, schedule);
  }

  Cost estimateCost(const CostTerms &terms) const override {
    return {countSeparableInstructions(terms),
            terms.schedule.isAlongColumns() ? terms.weights.wholeRows
                                            : terms.getTileWalkSlowdown(),
            Timing::Alternating};
  }

  std::optional<LaneAxis> getRunTimeSharingAxis() const override {
    return LaneAxis::Columns;
  }

  /// For a run-time window, the kernel reduces across at every input column,
  /// and uses one result in each stride. That waste is small next to the
  /// reduction down of a tall window, or if the windows overlap much.
  Bool emitSharingPays(const Nest &nest) const override {
    constexpr int64_t kMostStridePerWindowRow = 8, kLeastColumnOverlap = 4;
    Int stride = getMostStep(nest.columns());
    return (stride <= kMostStridePerWindowRow * nest.rows().window) |
           (kLeastColumnOverlap * stride <= nest.columns().window);
  }

  void emit(const Kernel &kernel) const override { emitSeparable(kernel); }

  Int getPrefetchDistance(const Kernel &kernel, StrideOf strideOf,
                          int64_t elements) const override {
    return getPrefetchDistanceDownRows(kernel, strideOf, elements);
  }
};
} // namespace

const Strategy &getSeparableStrategy() {
  static const SeparableStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::cpu
