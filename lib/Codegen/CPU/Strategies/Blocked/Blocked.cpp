// The scratch memory, needs, candidates and cost of the blocked strategy.

#include "Codegen/CPU/Strategies/Blocked/Blocked.h"

#include "Codegen/CPU/Schedule/CostModel.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Schedule/TileSizes.h"
#include "Codegen/CPU/Schedule/VectorWidths.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::cpu {

static constexpr StringLiteral kBlockedTooLarge =
    "the blocked strategy takes at most 16 MiB of scratch memory";
static constexpr StringLiteral kBlockedDilated =
    "the blocked strategy takes no dilation of the rows or the columns";

//===----------------------------------------------------------------------===//
// Its scratch memory
//===----------------------------------------------------------------------===//

namespace {
/// Blocks have `rows` output rows if more than `overlap` windows share an input
/// row.
struct BlockSize {
  int64_t overlap, rows;
};
} // namespace

/// Blocks of `n` rows need a history of `overlap / n`, so about the square root
/// takes the least memory. A table stands in for that root, since the overlap
/// may be known only at run time.
static constexpr BlockSize kBlockSizes[] = {
    {12, 8}, {128, 16}, {1024, 64}, {16384, 256}};

/// An overlap below those of the table is one block, and needs no history.
static Int chooseBlockRows(Int overlap) {
  Int rows = overlap;
  for (BlockSize size : kBlockSizes)
    rows = select(overlap > size.overlap, size.rows, rows);
  return rows;
}

/// The columns of a scratch row, for a tile of `outputs` columns over an input
/// of `inputs` columns. The row holds the tile's input columns, or one block of
/// outputs. An odd length keeps it off the cache sets of the next row.
static Int countScratchColumns(const Axis &axis, Int outputs, Int inputs) {
  Int span = (capScratchFactor(outputs) - 1) * capScratchFactor(axis.stride) +
             axis.window;
  Int needed = max(min(span, inputs), min(outputs, axis.window));
  return capScratchFactor(needed) / 2 * 2 + 1;
}

static int64_t getMostTileColumns(const Schedule &schedule) {
  return schedule.tileColumns ? schedule.tileColumns : kMaxExtent;
}

BlockedScratch::BlockedScratch(const Nest &nest, const Schedule &schedule) {
  const Axis &rows = nest.rows();
  const Axis &columns = nest.columns();
  blockRows = chooseBlockRows(ceilDiv(rows.window, rows.stride));
  Int sharedInputRows = rows.window - (blockRows - 1) * rows.stride;
  historyRows = capScratchFactor(sharedInputRows / (blockRows * rows.stride));
  Int outputs = min(getMostTileColumns(schedule), max(columns.output, 1));
  pitch = schedule.lanes * countScratchColumns(columns, outputs, columns.input);
}

/// Whether the scratch memory stays within `kMaxHeapScratchBytes`.
static Bool fitsOnHeap(ReduceWindowOp op, const Nest &nest,
                       const Schedule &schedule) {
  BlockedScratch layout(nest, schedule);
  int64_t room = kMaxHeapScratchBytes /
                 getElementBytes(Reducer::getStateType(op, schedule));
  // If a full tile of an input of any width fits, dynamic sizes need no test.
  const Axis &columns = nest.columns();
  int64_t tile = getMostTileColumns(schedule);
  Int greatestPitch =
      schedule.lanes *
      countScratchColumns(columns, min(tile, columns.output.constantOr(tile)),
                          columns.input.constantOr(kMaxExtent));
  if ((layout.getRows() * greatestPitch <= room).isTrue())
    return true;
  return layout.getElements() <= room;
}

//===----------------------------------------------------------------------===//
// Its tiles
//===----------------------------------------------------------------------===//

/// The greatest tile size that `#pool.cpu_schedule` allows.
static constexpr int64_t kMaxTileSize = 1 << 20;

/// A tile reads a whole window of rows and of columns that its neighbours read
/// too, so it should be at least this many windows tall and wide.
static constexpr int64_t kLeastBlockedTileWindows = 2;
/// Tiles of fewer rows than this spend too long filling their history.
static constexpr int64_t kLeastBlockedTileRows = 128;
/// The usual number of scratch rows, which together should fit in L2.
static constexpr int64_t kTypicalScratchRows = 16;

static void chooseBlockedTile(const Problem &problem, Schedule &schedule) {
  const Nest &nest = problem.typical;
  if (hasWholeVectorsOfChannels(problem, schedule))
    schedule.tileChannels = schedule.lanes;

  Int rows = clamp(kLeastBlockedTileWindows * nest.rows().window,
                   kLeastBlockedTileRows, kMaxTileSize);
  schedule.tileRows = splitRowsEvenly(problem, toInteger(rows));

  int64_t vectorBytes =
      schedule.lanes *
      getElementBytes(Reducer::getStateType(problem.op, schedule));
  int64_t inputColumnsInL2 =
      problem.target.l2Bytes / kTypicalScratchRows / vectorBytes;
  Int columns = max(inputColumnsInL2 / nest.columns().stride,
                    kLeastBlockedTileWindows * nest.columns().window);
  if (!(problem.nest.columns().output <= columns).isTrue())
    schedule.tileColumns = toInteger(min(columns, kMaxTileSize));
}

//===----------------------------------------------------------------------===//
// Its cost
//===----------------------------------------------------------------------===//

/// The loops that a block takes: over its shared inputs, back, and forward.
static constexpr double kLoopsPerBlock = 3;

/// One step of a sweep that takes `work` instructions for each register. It has
/// a loop counter and a bounds test, and waits for the step before.
static double countSweepStep(const CostTerms &terms, double work) {
  return std::max(terms.registersPerVector * work +
                      2 * terms.weights.loopIteration,
                  terms.weights.dependentIteration);
}

/// The input rows that are read for one output row.
static double countBlockedRowReads(const CostTerms &terms) {
  const Axis &rows = terms.rows;
  // Both sweeps read each row, except where one of them is in the padding.
  double paddedShare =
      toDouble(rows.padLow + rows.padHigh) / toDouble(rows.input);
  double reads = toDouble(rows.stride) * (1 + std::max(1 - paddedShare, 0.0));
  // Each tile starts by reading a whole window of rows.
  if (terms.tileRows < toDouble(rows.output))
    reads += toDouble(rows.window) / terms.tileRows;
  // With few outputs, the first window is most of the work.
  return std::max(reads, toDouble(min(rows.getSpan(rows.output), rows.input)) /
                             toDouble(rows.output));
}

static double countBlockedInstructions(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  const Axis &columns = terms.columns;
  BlockedScratch layout(terms.nest, terms.schedule);
  double blockRows = toDouble(layout.blockRows);
  double blockColumns = toDouble(ceilDiv(columns.window, columns.stride));
  double blockSetUp = kLoopsPerBlock * weights.loopSetUp;

  // Storing one register in the scratch memory, and combining it later.
  bool fitsInL1 = toDouble(layout.getElements() * terms.problem.elementBytes) <=
                  toDouble(terms.problem.target.l1Bytes);
  double keep =
      weights.store + terms.combine + (fitsInL1 ? 0 : weights.scratchBeyondL1);

  // Down, for one input column. Each of the two sweeps keeps a result, and a
  // block reads the whole history once.
  double read =
      terms.countTaps(terms.nest.outerAxes()) *
      (terms.load + terms.prepare + terms.combine + terms.getReload(1));
  double history = toDouble(layout.historyRows) / blockRows * keep;
  double down = countBlockedRowReads(terms) * countSweepStep(terms, read) +
                terms.registersPerVector * (2 * keep + history) +
                blockSetUp / blockRows;

  // Across, for one output. Each of the two sweeps passes a stride of columns.
  double across =
      2 * toDouble(columns.stride) *
          countSweepStep(terms, terms.combine + weights.scratchLoad) +
      terms.registersPerVector * (keep + terms.finish) +
      blockSetUp / blockColumns;

  return toDouble(columns.input) * down + toDouble(columns.output) * across;
}

//===----------------------------------------------------------------------===//
// The strategy
//===----------------------------------------------------------------------===//

/// Several registers hide the latency of a sweep's steps, but each makes the
/// scratch memory larger.
static constexpr int64_t kMaxBlockedRegisters = 4;

/// The sweeps beat reading every tap if this many windows share each input.
static constexpr int64_t kLeastBlockedOverlap = 16;

namespace {
class BlockedStrategy final : public Strategy {
  StringRef describeStrength() const override {
    return "the window is large, and this strategy's time does not grow with "
           "it";
  }

  /// The sweeps down need only a short history, where those across need scratch
  /// rows of two windows. So an op that pools a single axis takes the former.
  void adaptNest(ReduceWindowOp, Nest &nest, const Schedule &) const override {
    if (!nest.rows().pooled)
      nest.turnColumnsIntoRows();
  }

  bool sharesWork() const override { return true; }

  Refusal findObstacle(ReduceWindowOp op, const Nest &nest,
                       const Schedule &schedule) const override {
    if (Refusal refusal = refuseUnevenBins(nest))
      return refusal;
    if (schedule.isAlongColumns())
      return "the blocked strategy needs vectors along the channels";
    if (((nest.rows().dilation > 1) | (nest.columns().dilation > 1)).isTrue())
      return kBlockedDilated.str();
    return std::nullopt;
  }

  Refusal findBadSize(ReduceWindowOp op, const Nest &nest,
                      const Schedule &schedule) const override {
    if (fitsOnHeap(op, nest, schedule).isFalse())
      return kBlockedTooLarge.str();
    return std::nullopt;
  }

  SmallVector<Requirement, 2>
  getRequirements(ReduceWindowOp op, const Nest &nest,
                  const Schedule &schedule) const override {
    Bool isUndilated =
        (nest.rows().dilation == 1) & (nest.columns().dilation == 1);
    return {{isUndilated, kBlockedDilated},
            {fitsOnHeap(op, nest, schedule), kBlockedTooLarge}};
  }

  SmallVector<LaneAxis, 2> listLaneAxes() const override {
    return {LaneAxis::Channels};
  }

  Choices listLanes(const Problem &problem,
                    const Schedule &schedule) const override {
    return listOutputWidths(problem, schedule, kMaxBlockedRegisters);
  }

  void chooseTile(const Problem &problem, Schedule &schedule) const override {
    chooseBlockedTile(problem, schedule);
  }

  Cost estimateCost(const CostTerms &terms) const override {
    return {countBlockedInstructions(terms), terms.getTileWalkSlowdown(),
            Timing::Alternating};
  }

  std::optional<LaneAxis> getRunTimeSharingAxis() const override {
    return LaneAxis::Channels;
  }

  Bool emitSharingPays(const Nest &nest) const override {
    // The product is capped at each step so that it cannot overflow.
    Int overlap = 1;
    for (const Axis &axis : nest.axes)
      overlap = min(overlap * ceilDiv(axis.window, axis.stride),
                    kLeastBlockedOverlap);
    return overlap >= kLeastBlockedOverlap;
  }

  void emit(const Kernel &kernel) const override { emitBlocked(kernel); }

  /// The next accesses are to the same channels of the following columns.
  Int getPrefetchDistance(const Kernel &kernel, StrideOf strideOf,
                          int64_t elements) const override {
    return strideOf(kernel.nest.columns()) *
           llvm::divideCeilSigned(elements, kernel.schedule.lanes);
  }
};
} // namespace

const Strategy &getBlockedStrategy() {
  static const BlockedStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::cpu
