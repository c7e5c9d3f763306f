// The cost of the rolling strategy: the instructions of one step down a strip,
// part by part, and what the order of its accesses does to memory.

#include "Codegen/CPU/Strategies/Rolling/Rolling.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Dialect/IR/Combiners.h"

#include <cmath>

namespace mlir::pool::cpu {

namespace {
/// Counts the instructions of one step down a strip, which gives one row of its
/// outputs. Each count is for one register of each vector.
struct RollingStep {
  explicit RollingStep(const CostTerms &terms);

  double countLoads() const;
  double countAcross() const;
  double countDown() const;
  double countSpills() const;
  /// The combining steps that reduce a window of `axis`, for one vector.
  double countDoublings(const Axis &axis) const;

  const CostTerms &terms;
  const CostWeights &weights;
  const RollingLayout layout;
  const bool historyInRegisters;
  /// The vectors in one row of the strip's outputs.
  double outputVectors;
  /// The vectors in one row of the strip's inputs.
  double inputVectors;
  /// The vectors of each row that take part in the reduction down.
  double keptVectors;
};
} // namespace

RollingStep::RollingStep(const CostTerms &terms)
    : terms(terms), weights(terms.weights), layout(terms.nest, terms.schedule),
      historyInRegisters(layout.keepsHistoryInRegisters(
          terms.problem.target,
          Reducer::getStateType(terms.problem.op, terms.schedule))) {
  const Schedule &schedule = terms.schedule;
  const Axis &columns = terms.columns;
  // A row may be shorter than a strip.
  outputVectors = std::min(toDouble(schedule.unroll), terms.rowVectors);
  Int rowColumns =
      columns.input + (schedule.isAlongColumns() ? columns.padLow : 0);
  inputVectors =
      toDouble(min(layout.spanVectors,
                   ceilDiv(rowColumns, schedule.getVectorColumns(terms.nest))));
  keptVectors = layout.reducesAcrossFirst ? outputVectors : inputVectors;
}

double RollingStep::countDoublings(const Axis &axis) const {
  // Each phase takes its own doublings, and one more step to join the other
  // phases. A sum may not repeat taps, so each further set bit of its count
  // takes a step too. The first phase has nothing to join.
  double steps = -1;
  for (Phase phase : getPhases(axis)) {
    auto count = static_cast<uint64_t>(phase.count);
    steps += isSum(terms.problem.op.getCombiner())
                 ? llvm::Log2_64(count) + llvm::popcount(count)
                 : llvm::Log2_64_Ceil(count) + 1;
  }
  return steps;
}

/// Loading the input rows that are new to this step, and combining each over
/// the window's taps on the outer axes.
double RollingStep::countLoads() const {
  double newRows = toDouble(min(terms.rows.stride, terms.rows.window));
  double outerTaps = terms.countTaps(terms.nest.outerAxes());
  double reload = terms.schedule.isAlongColumns() ? 0 : terms.getReload(1);
  double perOuterTap = terms.load + terms.prepare + terms.combine + reload;
  // The first of those taps has nothing to combine with.
  return newRows * inputVectors * (outerTaps * perOuterTap - terms.combine);
}

/// Reducing one row across. Along the channels, each column is a vector of its
/// own, so that takes no shuffles.
double RollingStep::countAcross() const {
  const Axis &columns = terms.columns;
  bool shuffles = terms.schedule.isAlongColumns();
  double haloVectors =
      std::max(inputVectors / toDouble(columns.stride) - outputVectors, 0.0);
  double across = countDoublings(columns) *
                  (outputVectors + haloVectors * weights.haloStepShare) *
                  (terms.combine + (shuffles ? terms.shuffle : 0));
  if (shuffles && (columns.stride > 1).isTrue()) {
    // Each phase first picks its columns out of `stride` vectors. One of these
    // shuffles has been counted with the steps above.
    Int phases = min(columns.stride, columns.window);
    // With several channels, a register of those draws on more than two.
    double scale = terms.nest.channels.is(1) ? 1 : weights.stridedChannelsScale;
    across += (outputVectors + haloVectors) * terms.shuffle * scale *
              toDouble(phases * (columns.stride - 1) - 1);
  }
  return across;
}

/// Reducing down, and moving the history on by one row.
double RollingStep::countDown() const {
  double steps = countDoublings(terms.rows) * keptVectors;
  double advancing = historyInRegisters
                         ? toDouble(layout.historyVectors) /
                               weights.registerMovesPerInstruction
                         : steps * (weights.store + weights.ringLoad);
  return steps * terms.combine + advancing;
}

/// Spilling the live vectors that do not fit in the registers.
double RollingStep::countSpills() const {
  double live =
      std::max(inputVectors, outputVectors) +
      (historyInRegisters ? toDouble(layout.historyVectors) : keptVectors);
  // The number of vectors that fit in the registers of the CPU.
  double room =
      toDouble(terms.problem.target.registers) / terms.registersPerVector;
  return weights.spill * std::max(live + weights.temporaryVectors - room, 0.0);
}

static double countRollingInstructions(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  RollingStep step(terms);

  // Each tile begins with warm-up steps, which give no output. They read rows
  // only as far as the input has any beyond the tile's own.
  double warmUp = toDouble(step.layout.warmUpRows);
  double otherRows =
      toDouble(terms.rows.input) / toDouble(terms.rows.stride) - terms.tileRows;
  double stepsPerRow = 1 + warmUp / terms.tileRows;
  double readsPerRow =
      1 + std::max(std::min(warmUp, otherRows), 0.0) / terms.tileRows;

  double perStrip =
      step.countLoads() * readsPerRow +
      step.countAcross() * (step.layout.reducesAcrossFirst ? readsPerRow : 1) +
      (step.countDown() + step.countSpills()) * stepsPerRow +
      step.outputVectors * terms.finish;
  // A step has a loop counter and a test for the warm-up. A strip sets up two
  // loops, and the address of each of its input vectors.
  double loopsPerStrip =
      2 * weights.loopIteration * stepsPerRow +
      (2 * weights.loopSetUp + step.inputVectors) / terms.tileRows;

  // Along the columns, the last strip has code for only the vectors that it
  // needs. Along the channels, it costs as much as the others.
  double strips = terms.rowVectors / step.outputVectors;
  if (terms.schedule.isAlongChannels())
    strips = std::ceil(strips);
  return strips * terms.registersPerVector * perStrip +
         std::ceil(strips) * loopsPerStrip;
}

/// With vectors along the channels, each column and each new row of a strip is
/// a stream. A few streams help the prefetcher, and many hinder it.
static double getSlowdownAlongChannels(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  double waste = terms.getLineWaste();
  bool hasFewStreams =
      terms.rows.stride.is(1) &&
      (terms.problem.staysInCache() ||
       toDouble(terms.schedule.unroll) <= weights.fewStreamsColumns);
  if (hasFewStreams)
    return weights.fewStreams + weights.fewStreamsWaste * waste;
  return weights.manyStreams +
         weights.manyStreamsWaste * waste * std::max(waste, 1.0);
}

/// With vectors along the columns, a strip reads a piece of each row of the
/// tile, and the next strip goes on in each of those rows.
static double getSlowdownAlongColumns(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  const Schedule &schedule = terms.schedule;
  int64_t elementBytes = terms.problem.elementBytes;
  int64_t stripElements = schedule.lanes * schedule.unroll;

  bool takesWholeRows =
      toInteger(terms.columns.output * terms.nest.channels) <= stripElements;
  if (takesWholeRows || terms.problem.staysInCache())
    return weights.wholeRows;

  double rowBytes =
      toDouble(terms.columns.input * terms.nest.channels * elementBytes);
  double streams =
      terms.tileRows * toDouble(min(terms.rows.stride, terms.rows.window));
  if (rowBytes <= weights.shortRowBytes || streams <= weights.followedRows)
    return terms.problem.isLatencyBound() ? weights.latencyBoundPartialRows
                                          : weights.partialRows;

  // The prefetcher has lost track of the rows, so each piece waits for its
  // first cache lines. The narrower the strip, the more that weighs.
  bool hasLongRows =
      toDouble(terms.columns.input * elementBytes) >= weights.longRowBytes;
  double stripsPerLine =
      kCacheLineBytes / toDouble(stripElements * elementBytes);
  return 1 +
         (hasLongRows ? weights.unfollowedLongRows : weights.unfollowedRows) *
             std::pow(stripsPerLine, 2);
}

Cost estimateRollingCost(const CostTerms &terms) {
  return {countRollingInstructions(terms),
          terms.schedule.isAlongChannels() ? getSlowdownAlongChannels(terms)
                                           : getSlowdownAlongColumns(terms),
          Timing::Overlapped};
}

} // namespace mlir::pool::cpu
