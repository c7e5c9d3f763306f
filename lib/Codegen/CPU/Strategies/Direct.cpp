// The direct strategy goes straight from the input to the output:
//
//   for row, for column, for channel:       // one vector of outputs
//     for each tap of the window:
//       accumulate a vector of inputs
//     finish and store
//
// It shares no work between windows, and so it runs every op. With `unroll`,
// that many rows advance side by side, since a core fetches several streams
// from memory faster than one.

#include "Codegen/CPU/Emit/Kernel.h"
#include "Codegen/CPU/Schedule/CostModel.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Schedule/TileSizes.h"
#include "Codegen/CPU/Schedule/VectorWidths.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::cpu {

//===----------------------------------------------------------------------===//
// The loop nest
//===----------------------------------------------------------------------===//

/// Adds one row of the window, for a vector of channels of one column.
static void addChannelTaps(const Kernel &kernel, const Outputs &outputs,
                           Accumulator &accumulator, const Tap &row) {
  visitWindow(accumulator, kernel.nest.columns(), outputs.position.back(),
              outputs.columnsInside, row,
              [&](Accumulator &inner, const Tap &tap) {
                Values elements = kernel.inputs.load(
                    tap.offsets + kernel.inputs.getLaneOffsets(outputs.channel),
                    outputs.getLanes(), {0, outputs.activeLanes});
                inner.add(kernel.reducer.prepare(elements), tap.index);
              });
}

/// Visits the numbers of those taps that lie in the input for at least one
/// column of `outputs`. This keeps a huge, mostly padded window fast.
static void visitTapsInAnyColumn(const Axis &axis, const Outputs &outputs,
                                 Accumulator &accumulator, Visitor<Int> visit) {
  // The window of a later column reaches the input with earlier taps.
  Int first = outputs.position.back();
  Int columns = outputs.activeLanes / outputs.channels;
  Int last = first + columns - 1;
  if ((axis.stride <= kMaxShuffledStride).isTrue())
    return visitRange(
        accumulator,
        {axis.getTapsInInput(last).begin, axis.getTapsInInput(first).end},
        axis.window, /*unroll=*/false, visit);

  // With a long stride, the columns' ranges of taps may lie far apart. So this
  // visits each range, from the last column back, but no tap twice.
  visitRange(accumulator, {0, columns}, outputs.columns, /*unroll=*/false,
             [&](Accumulator &inner, Int back) {
               Interval taps = axis.getTapsInInput(last - back);
               Int visited = select(back == 0, 0,
                                    axis.getTapsInInput(last - back + 1).end);
               visitRange(inner, {max(taps.begin, visited), taps.end},
                          axis.window, /*unroll=*/false, visit);
             });
}

/// Adds one row of the windows, for a vector of several columns.
static void addColumnTaps(const Kernel &kernel, const Outputs &outputs,
                          Accumulator &accumulator, const Tap &row) {
  const Axis &axis = kernel.nest.columns();
  auto addTap = [&](Accumulator &inner, Int number) {
    ColumnTap tap{axis.getStart(outputs.position.back()),
                  number * axis.dilation, outputs.columns, outputs.channels,
                  outputs.columnsInside};
    // Lanes that hold no output are never stored, so they need no mask.
    Interval lanes = getLanesInInput(axis, tap);
    if (!axis.hasBorder() || (lanes.end >= outputs.activeLanes).isTrue())
      lanes.end = outputs.getLanes();
    Value states = kernel.reducer.prepare(
        kernel.inputs.loadColumns(row.offsets, axis, tap));
    Bool mask = getLaneMask(kernel.b, lanes, outputs.getLanes());
    inner.add(states, row.index + tap.distance * axis.planeStride, mask);
  };
  if (outputs.columnsInside || axis.unrolled || !axis.hasBorder())
    return visitRange(accumulator, {0, axis.window}, axis.window, axis.unrolled,
                      addTap);
  visitTapsInAnyColumn(axis, outputs, accumulator, addTap);
}

static void emitDirectVector(const Kernel &kernel, const Outputs &outputs) {
  auto *addTaps = outputs.columns > 1 ? addColumnTaps : addChannelTaps;
  Accumulator accumulator(kernel.reducer, outputs.getLanes());
  visitWindow(accumulator, kernel.nest.allButColumns(),
              outputs.getRowPosition(), outputs.rowInside, {},
              [&](Accumulator &inner, const Tap &row) {
                addTaps(kernel, outputs, inner, row);
              });
  kernel.finish(outputs, accumulator.get());
}

static void emitDirectTile(const Kernel &kernel, const Tile &tile) {
  bool separateInterior =
      !handlesBordersCheaply(kernel.nest.allButColumns(), kernel.reducer);
  ColumnReads reads = kernel.schedule.getVectorColumns(kernel.nest) > 1
                          ? ColumnReads::WholeStrides
                          : ColumnReads::Taps;
  auto emitChannels = [&](const Outputs &column) {
    kernel.forEachChannel(tile, column, [&](const Outputs &outputs) {
      emitDirectVector(kernel, outputs);
    });
  };
  int64_t bandRows = kernel.schedule.unroll;
  if (bandRows == 1)
    return kernel.forEachRow(
        tile, tile.getOrigin(), separateInterior, [&](const Outputs &row) {
          kernel.forEachColumn(tile, row, reads, emitChannels);
        });

  // Within a band of rows, the loop over the columns is the outer one.
  forEach(kernel.b, tile.rows, bandRows, [&](Int first) {
    Tile band = tile;
    band.rows = {first, min(first + bandRows, tile.rows.end)};
    kernel.forEachColumn(
        band, band.getOrigin(), reads, [&](const Outputs &column) {
          kernel.forEachRow(band, column, separateInterior, emitChannels);
        });
  });
}

/// If the column stride is known only at run time, each value up to this gets
/// its own copy of the loop nest, which loads whole vectors. Others gather.
static constexpr int64_t kMaxDirectCommonStride = 2;

static void emitDirect(const Kernel &kernel) {
  auto emitTiles = [](const Kernel &version) {
    version.forEachTile(
        [&](const Tile &tile) { emitDirectTile(version, tile); });
  };
  if (kernel.schedule.getVectorColumns(kernel.nest) == 1)
    return emitTiles(kernel);
  withCommonStrides(kernel.b, kernel.nest.columns(), kMaxDirectCommonStride,
                    /*types=*/{}, [&](const AxisGeometry &axis) {
                      Kernel version = kernel;
                      version.nest.axes.back().stride = axis.stride;
                      emitTiles(version);
                      return Values();
                    });
}

//===----------------------------------------------------------------------===//
// Its cost
//===----------------------------------------------------------------------===//

/// The loads of one register of outputs that miss the L1 cache, because the
/// output row above was the last to use their lines.
static double countDirectReloads(const CostTerms &terms) {
  bool rowsOverlap =
      !terms.rows.bins && (terms.rows.window > terms.rows.stride).isTrue();
  if (!rowsOverlap)
    return 0;
  return terms.countTaps(terms.nest.allButColumns()) *
         toDouble(min(terms.columns.stride, terms.columns.window));
}

/// What the loop over the taps of `axis` adds to one vector of outputs, if a
/// tap takes `perTap` instructions for each register.
static double countTapLoopOverhead(const CostTerms &terms, size_t axis,
                                   double perTap) {
  const CostWeights &weights = terms.weights;
  double entries = terms.countTaps(ArrayRef(terms.nest.axes).take_front(axis));
  double iterations = toDouble(terms.nest.axes[axis].window);
  // An iteration with little work waits for the accumulator of the one before.
  double perIteration =
      std::max(weights.loopIteration,
               weights.dependentIteration - terms.registersPerVector * perTap);
  return entries *
         (weights.loopSetUp + terms.registersPerVector * terms.combine +
          iterations * (perIteration + terms.getCarry()));
}

static double countDirectInstructions(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  const Problem &problem = terms.problem;
  bool hasColumnLanes = terms.vectorColumns > 1;

  double taps = terms.countTaps(terms.nest.axes);
  double perTap = terms.getStridedLoad() + terms.prepare + terms.combine;
  if (hasColumnLanes && terms.columns.hasBorder())
    perTap += weights.borderMask / terms.rowVectors;
  double reloads =
      countDirectReloads(terms) * terms.getReload(toDouble(terms.rows.window));

  double perVector =
      terms.registersPerVector * (taps * perTap + reloads + terms.finish) +
      weights.loopIteration;
  if (problem.op.getIndices())
    perVector += taps * weights.tapIndex + weights.loopSetUp;
  for (auto [i, axis] : llvm::enumerate(problem.nest.axes))
    if (!axis.unrolled)
      perVector += countTapLoopOverhead(terms, i, perTap);

  // With a dynamic width, each row computes the masks of its last vector again.
  double masks = 0;
  if (hasColumnLanes && !problem.nest.columns().output.getConstant())
    masks = weights.runTimeMask * toDouble(terms.columns.window) +
            taps * weights.runTimeMaskUse;
  return terms.rowVectors * perVector + masks;
}

static double getDirectSlowdown(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  if (terms.schedule.unroll > 1) {
    bool hidesLatency = terms.problem.isLatencyBound() &&
                        terms.schedule.isAlongChannels() &&
                        (terms.rows.output > 1).isTrue();
    return hidesLatency ? weights.parallelRowsGain : weights.parallelRowsLoss;
  }
  if (terms.columns.global)
    return 1 + weights.planeWalkWaste * terms.getLineWaste();
  return 1;
}

//===----------------------------------------------------------------------===//
// The strategy
//===----------------------------------------------------------------------===//

/// A global sum needs hardly any registers besides its accumulators, and reads
/// fastest in long runs, so its vectors may take this many registers.
static constexpr int64_t kMaxGlobalSumRegisters = 12;

/// A global sum over more than this many times the L2 cache keeps the usual
/// vector width, so that its channels fall into enough parts for the threads.
static constexpr double kMaxWideGlobalSumL2Multiple = 4;

static int64_t getMaxDirectRegisters(const Problem &problem,
                                     const Schedule &schedule) {
  bool isGlobalSum = schedule.isAlongChannels() &&
                     problem.nest.columns().global &&
                     isSum(problem.op.getCombiner());
  bool isSmall = problem.hasStaticInput() &&
                 problem.getBytes() <= kMaxWideGlobalSumL2Multiple *
                                           toDouble(problem.target.l2Bytes);
  return isGlobalSum && isSmall ? kMaxGlobalSumRegisters : kMaxVectorRegisters;
}

namespace {
class DirectStrategy final : public Strategy {
  StringRef describeStrength() const override {
    return "sharing work between windows would not pay";
  }

  Refusal findObstacle(ReduceWindowOp, const Nest &nest,
                       const Schedule &schedule) const override {
    return refuseUnevenColumns(nest, schedule);
  }

  Choices listUnrolls() const override { return {1, 4}; }

  Choices listLanes(const Problem &problem,
                    const Schedule &schedule) const override {
    Choices widths = listOutputWidths(
        problem, schedule,
        countUsefulRegisters(problem,
                             getMaxDirectRegisters(problem, schedule)));
    if (llvm::none_of(problem.nest.axes, std::mem_fn(&Axis::global)))
      return widths;
    // LLVM carries a partly filled vector whose size is no power of two through
    // a loop as scalars. A global pooling has a long loop, so widths that would
    // leave such a last vector are dropped.
    LaneRun run = LaneRun::ofOutputs(problem, schedule);
    llvm::erase_if(widths, [&](int64_t lanes) {
      return lanes > run.step && !llvm::isPowerOf2_64(lanes / run.step) &&
             run.length % lanes != 0;
    });
    return widths;
  }

  void chooseTile(const Problem &problem, Schedule &schedule) const override {
    chooseTileForThreads(problem, schedule, {/*rows=*/schedule.unroll});
  }

  Cost estimateCost(const CostTerms &terms) const override {
    return {countDirectInstructions(terms), getDirectSlowdown(terms),
            Timing::Overlapped};
  }

  bool takesLongToCompile(const Problem &problem,
                          const Schedule &schedule) const override {
    return problem.countRegisters(schedule.lanes) >
           getMaxDirectRegisters(problem, schedule);
  }

  bool isFallbackFor(const Nest &) const override { return true; }

  void emit(const Kernel &kernel) const override { emitDirect(kernel); }
};
} // namespace

const Strategy &getDirectStrategy() {
  static const DirectStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::cpu
