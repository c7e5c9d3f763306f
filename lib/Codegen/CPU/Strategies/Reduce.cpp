// The reduce strategy lays vectors along the taps of a window, and not along
// the outputs. That suits long contiguous windows, such as those of a global
// pooling with channels first, or with few channels:
//
//   for row, for `unroll` columns:          // that many outputs
//     for each row of their windows:
//       for each vector of taps in that row:
//         accumulate it, in one accumulator for each output
//     reduce each accumulator to one lane for each channel
//     finish and store

#include "Codegen/CPU/Emit/Kernel.h"
#include "Codegen/CPU/Emit/Span.h"
#include "Codegen/CPU/Schedule/CostModel.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Schedule/VectorWidths.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

namespace mlir::pool::cpu {

/// A row of a window with more vectors than this is visited in a loop.
static constexpr int64_t kMaxUnrolledVectors = 8;

//===----------------------------------------------------------------------===//
// The loop nest
//===----------------------------------------------------------------------===//

namespace {
/// Reads one row of the windows of some neighbouring outputs.
class WindowRows {
public:
  WindowRows(const Kernel &kernel, const Outputs &outputs);

  /// Adds the taps in `row`. The accumulator has one vector for each output,
  /// laid end to end.
  void addTo(Accumulator &accumulator, const Tap &row) const;

private:
  /// Adds the vector numbered `number` of each window's row. `isWhole` promises
  /// that all of its lanes are taps.
  void addVector(Accumulator &accumulator, const Tap &row, Int number,
                 bool isWhole) const;

  const Kernel &kernel;
  const Axis &axis;
  const int64_t lanes, channels;
  /// The taps in a vector, each with all its channels.
  const int64_t vectorTaps;
  /// For each output, where its window starts, and which of its taps lie in the
  /// input.
  SmallVector<std::pair<Int, Interval>, 2> windows;
  /// The fewest and the most taps that one of the windows has in the input.
  Int fewestTaps, mostTaps;
  /// Whether all windows are known to have equally many taps in the input.
  bool haveEqualTaps;
};
} // namespace

WindowRows::WindowRows(const Kernel &kernel, const Outputs &outputs)
    : kernel(kernel), axis(kernel.nest.columns()), lanes(kernel.schedule.lanes),
      channels(outputs.channels), vectorTaps(lanes / channels) {
  bool isWhole = !axis.bins && (outputs.columnsInside || !axis.hasBorder());
  haveEqualTaps = isWhole || (outputs.columns == 1 && !axis.bins);
  for (int64_t i : llvm::seq(outputs.columns)) {
    // Outputs past the end of the row repeat the last, so their loads are safe.
    Int position =
        outputs.position.back() + min(i, outputs.activeLanes / channels - 1);
    Interval taps =
        isWhole ? Interval{0, axis.window} : axis.getTapsInInput(position);
    windows.emplace_back(axis.getStart(position), taps);
    fewestTaps = i == 0 ? taps.size() : min(fewestTaps, taps.size());
    mostTaps = i == 0 ? taps.size() : max(mostTaps, taps.size());
  }
  // Constant bounds on the bins' sizes spare the loops over their vectors.
  if (axis.bins && !axis.tile &&
      areConstant({getLeastWidth(axis), axis.window})) {
    fewestTaps = getLeastWidth(axis);
    mostTaps = axis.window;
  }
}

void WindowRows::addVector(Accumulator &accumulator, const Tap &row, Int number,
                           bool isWhole) const {
  const Reducer &reducer = kernel.reducer;
  Span vectors;
  for (auto [start, taps] : windows) {
    Int first = taps.begin + number * vectorTaps;
    Interval active{0, isWhole ? lanes : (taps.end - first) * channels};
    vectors.push_back(kernel.loadTaps(
        row.offsets + kernel.inputs.getLaneOffsets((start + first) * channels),
        lanes, active,
        /*masks=*/!reducer.hasIndices()));
    // An op with indices is never unrolled, so this is its only window.
    if (reducer.hasIndices()) {
      Int lane = createIndexVector(kernel.b, lanes,
                                   [&](int64_t i) { return i / channels; });
      Int index = row.index + (first + lane) * axis.planeStride;
      Bool mask = getLaneMask(kernel.b, active, lanes);
      return accumulator.add(vectors.front(), index, mask);
    }
  }
  accumulator.add(reducer.concatenate(vectors));
}

void WindowRows::addTo(Accumulator &accumulator, const Tap &row) const {
  auto addAll = [&](Interval numbers, bool areWhole) {
    int64_t vectors = ceilDiv(axis.window, vectorTaps).constantOr(kMaxExtent);
    visitRange(
        accumulator, numbers, axis.window / vectorTaps,
        /*unroll=*/vectors <= kMaxUnrolledVectors,
        [&](Accumulator &inner, Int i) { addVector(inner, row, i, areWhole); });
  };
  if ((axis.window <= vectorTaps).isTrue())
    return addVector(accumulator, row, 0, /*isWhole=*/false);
  // The vectors that are whole in every window come first, and need no masks.
  Int whole = fewestTaps / vectorTaps;
  addAll({0, whole}, /*areWhole=*/true);
  if (!(mostTaps == whole * vectorTaps).isTrue())
    addVector(accumulator, row, whole, /*isWhole=*/false);
  if (!haveEqualTaps && !(mostTaps <= (whole + 1) * vectorTaps).isTrue())
    addAll({whole + 1, ceilDiv(mostTaps, vectorTaps)}, /*areWhole=*/false);
}

/// Reduces each of the vectors that lie end to end in `all` to one lane. Each
/// step combines the odd lanes of two vectors with their even lanes, which
/// gives one full vector, so that no register is ever half empty.
static Value reduceEachVector(const Kernel &kernel, Value all) {
  int64_t lanes = kernel.schedule.lanes;
  SpanReducer spans(kernel.reducer, lanes, /*channels=*/1);
  AxisGeometry pairs;
  pairs.window = pairs.stride = 2;
  Span span = kernel.reducer.separate(all, lanes);
  for (int64_t width = lanes; width > 1; width /= 2)
    span = spans.reduceAcross(span, pairs, llvm::divideCeil(span.size(), 2));
  return vector::ExtractStridedSliceOp::create(
      kernel.b, span.front(), ArrayRef<int64_t>{0}, getLanes(all) / lanes, 1);
}

static void emitReducedOutputs(const Kernel &kernel, const Outputs &outputs) {
  WindowRows windowRows(kernel, outputs);
  Accumulator accumulator(kernel.reducer,
                          outputs.columns * kernel.schedule.lanes);
  visitWindow(accumulator, kernel.nest.allButColumns(),
              outputs.getRowPosition(), outputs.rowInside, {},
              [&](Accumulator &inner, const Tap &row) {
                windowRows.addTo(inner, row);
              });
  Partial all = accumulator.get();
  kernel.finish(outputs,
                outputs.columns == 1
                    ? kernel.reducer.reduceLanes(all, outputs.channels)
                    : Partial{reduceEachVector(kernel, all.value), {}});
}

static void emitReduce(const Kernel &kernel) {
  auto emitOutputs = [&](const Outputs &outputs) {
    emitReducedOutputs(kernel, outputs);
  };
  kernel.forEachTile([&](const Tile &tile) {
    kernel.forEachRow(tile, tile.getOrigin(), /*separateInterior=*/false,
                      [&](const Outputs &row) {
                        kernel.forEachColumn(tile, row, ColumnReads::Taps,
                                             emitOutputs);
                      });
  });
}

//===----------------------------------------------------------------------===//
// Its cost
//===----------------------------------------------------------------------===//

static double countReduceInstructions(const CostTerms &terms) {
  const CostWeights &weights = terms.weights;
  const Problem &problem = terms.problem;
  int64_t lanes = terms.schedule.lanes;
  double outputs = terms.vectorColumns;

  double vectorsInRow =
      toDouble(ceilDiv(terms.columns.window * terms.nest.channels, lanes));
  bool hasLoop = vectorsInRow > kMaxUnrolledVectors ||
                 !problem.nest.columns().window.getConstant() ||
                 !terms.rows.unrolled;
  double indexing = problem.op.getIndices() ? weights.laneIndices : 0;
  double perVector = outputs * terms.registersPerVector *
                     (terms.load + terms.prepare + terms.combine + indexing);
  if (hasLoop)
    perVector =
        std::max(perVector + weights.loopIteration, weights.dependentIteration);
  perVector += terms.getCarry();
  double accumulating =
      terms.countTaps(terms.nest.allButColumns()) * vectorsInRow * perVector;

  // Reducing the accumulators to one lane for each output takes about one step
  // for each output, one for each register of a vector, and log2(lanes) steps
  // within a register. A step is a combine, two shuffles of values, and two of
  // any indices.
  double steps = outputs + terms.registersPerVector +
                 std::log2(toDouble(min(lanes, problem.registerLanes)));
  double shuffles = problem.op.getIndices() ? 4 : 2;
  double perStep = terms.combine + shuffles * terms.shuffle;
  if (problem.op.getIndices())
    perStep += weights.laneStepWithIndex;
  double reducing = steps * perStep;

  double bounds = terms.columns.bins ? outputs * weights.binBounds : 0;
  return terms.rowVectors *
         (bounds + accumulating + reducing + terms.finish +
          (hasLoop ? weights.loopSetUp : weights.loopIteration));
}

//===----------------------------------------------------------------------===//
// The strategy
//===----------------------------------------------------------------------===//

/// The most registers in a vector for a dynamic shape, whose windows may turn
/// out short.
static constexpr int64_t kMaxDynamicReduceRegisters = 4;

/// With more channels, vectors along those serve any window well.
static constexpr int64_t kMostFallbackChannels = 4;

namespace {
class ReduceStrategy final : public Strategy {
  StringRef describeStrength() const override {
    return "the rows of each window are long and contiguous";
  }

  /// Unrolling needs several outputs in a row. A global pooling has only one,
  /// so its planes are laid end to end.
  void adaptNest(ReduceWindowOp op, Nest &nest,
                 const Schedule &schedule) const override {
    if (schedule.unroll > 1)
      nest.foldRowsIntoColumns(op);
  }

  int64_t getVectorColumns(const Nest &,
                           const Schedule &schedule) const override {
    return schedule.unroll;
  }

  Refusal findObstacle(ReduceWindowOp, const Nest &nest,
                       const Schedule &schedule) const override {
    if (!schedule.isAlongColumns())
      return "the reduce strategy needs vectors along the columns";
    if (!nest.columns().dilation.is(1))
      return "the reduce strategy needs the taps in a row of the window to be "
             "contiguous, with no dilation between them";
    if (!nest.channels.is(1) && schedule.unroll > 1)
      return "the reduce strategy does not unroll an op with channels";
    return std::nullopt;
  }

  Refusal findBadSize(ReduceWindowOp op, const Nest &nest,
                      const Schedule &schedule) const override {
    if (Refusal refusal = refuseWideAccumulator(op, schedule, schedule.unroll))
      return refusal;
    if (!llvm::isPowerOf2_64(schedule.lanes / schedule.getVectorChannels(nest)))
      return "the reduce strategy needs `lanes` to be a power of two, times "
             "the channels";
    if (op.getTieRule() && schedule.unroll > 1)
      return "the reduce strategy does not unroll an op with indices or `ties`";
    if (schedule.unroll > schedule.lanes)
      return "the reduce strategy gathers its outputs in one vector, so "
             "`unroll` must not exceed `lanes`";
    return std::nullopt;
  }

  SmallVector<LaneAxis, 2> listLaneAxes() const override {
    return {LaneAxis::Columns};
  }

  Choices listUnrolls() const override { return {1, 2, 3, 4, 6, 8}; }

  Choices listLanes(const Problem &problem,
                    const Schedule &schedule) const override {
    // Unrolled outputs already give the loop independent accumulators.
    int64_t registers = schedule.unroll > 1 ? 1 : countUsefulRegisters(problem);
    if (!problem.hasStaticOutput())
      registers = std::min(registers, kMaxDynamicReduceRegisters);
    int64_t taps = toInteger(problem.typical.columns().window);
    return listWidths(
        problem,
        LaneRun::ofGroups(problem, taps, toInteger(problem.typical.channels)),
        registers);
  }

  Cost estimateCost(const CostTerms &terms) const override {
    return {countReduceInstructions(terms), /*memorySlowdown=*/1,
            Timing::Overlapped};
  }

  bool isFallbackFor(const Nest &nest) const override {
    return (nest.channels <= kMostFallbackChannels).isTrue();
  }

  void emit(const Kernel &kernel) const override { emitReduce(kernel); }
};
} // namespace

const Strategy &getReduceStrategy() {
  static const ReduceStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::cpu
