// The tiled strategy gives each workgroup a block of outputs, its tile, and
// reduces in two steps, so that overlapping windows share the first:
//
//   for each input column and channel of the tile:         // over all threads
//     for each depth and row of the tile:
//       shared[depth][row][column][channel] = reduction on all other axes
//   barrier
//   for each strip of a few columns in the tile:           // over all threads
//     reduce the columns of their windows from `shared`
//     finish the outputs and store them
//
// Within each step, a thread's windows share work as Emit/SlidingWindows.h
// shows, so that a long window costs little more than a short one.

#include "Codegen/GPU/Emit/Blocks.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/InputReader.h"
#include "Codegen/GPU/Emit/SlidingWindows.h"
#include "Codegen/GPU/Schedule/CostWeights.h"
#include "Codegen/GPU/Strategy.h"

namespace mlir::pool::shader {

/// The most inputs that a thread reads along one axis without a loop.
static constexpr int64_t kMaxStripInputs = 96;
/// The same over the depth and the rows, in a tile that is offered.
static constexpr double kMostDeepColumnInputs = 256;
/// The most output columns of one thread in the second step.
static constexpr int64_t kMaxStripColumns = 8;

namespace {

/// How a tile is shared among threads, and how it lies in workgroup memory.
struct TileLayout {
  TileLayout(ReduceWindowOp op, const Nest &nest, const GpuTarget &target,
             const Schedule &schedule);

  /// The number of pieces of work on each axis of the tile, in either step.
  Extents getFirstStep() const {
    return {schedule.rows / stripRows, inputColumns, schedule.channels};
  }
  Extents getSecondStep() const {
    return {schedule.depth, schedule.rows, schedule.columns / stripColumns,
            schedule.channels};
  }
  /// The place in workgroup memory of an input column.
  Int getPlace(Int column) const {
    return gapPeriod ? column + column / gapPeriod : column;
  }
  Extents getSharedSizes() const {
    return {schedule.depth, schedule.rows, getPlace(inputColumns - 1) + 1,
            schedule.channels};
  }

  const Schedule &schedule;
  int64_t inputColumns;
  /// The rows of a thread in the first step, and its columns in the second.
  int64_t stripRows = 1, stripColumns = 1;
  /// If not 0, one place stays empty after each so many columns. Neighbouring
  /// threads would otherwise read from the same banks in the second step.
  int64_t gapPeriod = 0;
};

class TiledStrategy : public Strategy {
public:
  Refusal findObstacle(const Problem &problem,
                       const Schedule &schedule) const override;
  int64_t countWorkgroupBytes(const Problem &problem,
                              const Schedule &schedule) const override;
  SmallVector<int64_t> listThreads() const override {
    return {kDefaultThreads, 2 * kDefaultThreads};
  }
  bool sharesAlongDepth() const override { return true; }
  void listBlocks(const Problem &problem, Schedule schedule,
                  OfferSchedule offer) const override;
  Cost estimate(const Problem &problem,
                const Schedule &schedule) const override;
  void emit(const Windows &windows, const Schedule &schedule) const override;
};

/// Emits the code of one workgroup.
class TiledKernel {
public:
  TiledKernel(const Windows &windows, const TileLayout &layout, Shader &shader);
  void emit() const;

private:
  /// The first step, for its piece of work `number`.
  void reduceInputColumn(Int number) const;
  /// The second step, for its piece of work `number`.
  void finishStrip(Int number) const;

  const Windows &windows;
  const Nest &nest;
  const TileLayout &layout;
  const Schedule &schedule;
  Shader &shader;
  const Blocks tiles;
  const Extents sharedSizes;
  const SharedPartials shared;
  /// The position of the tile's first output.
  const Position origin;
};

} // namespace

/// Whether the windows of `outputs` neighbours on `axis` can be unrolled.
static bool isShortStrip(const Axis &axis, int64_t outputs) {
  return hasConstantWindow(axis) &&
         (axis.countInputsOf(outputs) <= kMaxStripInputs).isTrue();
}

TileLayout::TileLayout(ReduceWindowOp op, const Nest &nest,
                       const GpuTarget &target, const Schedule &schedule)
    : schedule(schedule),
      inputColumns(toInteger(nest.columns().getSpan(schedule.columns))) {
  if (!hasCostlyTaps(op) && isShortStrip(nest.rows(), schedule.rows) &&
      isQuickToCompile(nest, schedule.depth,
                       toInteger(nest.rows().getSpan(schedule.rows))))
    stripRows = schedule.rows;
  for (int64_t columns : llvm::seq_inclusive<int64_t>(2, kMaxStripColumns))
    if (schedule.columns % columns == 0 &&
        isShortStrip(nest.columns(), columns))
      stripColumns = columns;
  int64_t step = stripColumns * toInteger(nest.columns().stride);
  if (schedule.channels == 1 && stripColumns > 1 && step % 2 == 0)
    gapPeriod = step;
  if (toInteger(product(getSharedSizes())) >
      target.maxWorkgroupBytes / getPartialBytes(op, target))
    gapPeriod = 0;
}

/// The axes that the first step reduces: all but the columns. Their unrolling
/// is chosen anew, since the columns use up no part of `kMaxUnrolledTaps` here.
static SmallVector<Axis, 4> getAxesAboveColumns(const Nest &nest) {
  SmallVector<Axis, 4> axes(nest.allButColumns());
  chooseUnrolledAxes(axes);
  return axes;
}

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

Refusal TiledStrategy::findObstacle(const Problem &problem,
                                    const Schedule &schedule) const {
  if (!hasConstantWindow(problem.nest.columns()))
    return "its window on the columns is not a constant, so the workgroup "
           "memory of a tile has no fixed size";
  if (schedule.depth > 1 &&
      !isShortStrip(problem.nest.outerAxes().back(), schedule.depth))
    return "a block reads too many inputs along its depth";
  return std::nullopt;
}

int64_t TiledStrategy::countWorkgroupBytes(const Problem &problem,
                                           const Schedule &schedule) const {
  TileLayout layout(problem.op, problem.nest, problem.target, schedule);
  return toInteger(product(layout.getSharedSizes())) *
         getPartialBytes(problem.op, problem.target);
}

/// The sizes of a tile to try on an axis of `outputs`: powers of two up to
/// `most`, and the whole axis rounded up to each of `multiples`.
static SetVector<int64_t> listTileSizes(Int outputs, int64_t most,
                                        ArrayRef<int64_t> multiples) {
  SetVector<int64_t> sizes;
  for (int64_t size = 1; size <= coverWithPowerOfTwo(outputs, most); size *= 2)
    sizes.insert(size);
  for (int64_t multiple : multiples)
    if (Int whole = ceilDiv(outputs, multiple) * multiple;
        (whole <= most).isTrue())
      sizes.insert(toInteger(whole));
  return sizes;
}

void TiledStrategy::listBlocks(const Problem &problem, Schedule schedule,
                               OfferSchedule offer) const {
  constexpr int64_t kMostRows = 32, kMostColumns = 512, kMostChannels = 32;
  const Nest &typical = problem.typical;
  auto isSmallColumn = [&](const Schedule &tile) {
    return tile.depth == 1 ||
           (!hasCostlyTaps(problem.op) &&
            isQuickToCompile(problem.nest, tile.depth, /*loads=*/1) &&
            problem.countSlices(tile) *
                    countInputs(typical.rows(), tile.rows) <=
                kMostDeepColumnInputs);
  };
  for (int64_t depth : problem.listDepths())
    for (int64_t channels : listTileSizes(typical.channels, kMostChannels, {}))
      for (int64_t rows : listTileSizes(typical.rows().output, kMostRows, {1}))
        for (int64_t columns :
             listTileSizes(typical.columns().output, kMostColumns, {4, 5, 7}))
          if (Schedule tile = {schedule.strategy, rows, columns, channels,
                               schedule.threads, depth};
              isSmallColumn(tile))
            offer(tile);
}

Cost TiledStrategy::estimate(const Problem &problem,
                             const Schedule &schedule) const {
  const Axis &rows = problem.typical.rows();
  const Axis &columns = problem.typical.columns();
  TileLayout layout(problem.op, problem.nest, problem.target, schedule);
  StepCosts steps(problem);
  int64_t partialBytes = getPartialBytes(problem.op, problem.target);
  Access shared = {partialBytes, partialBytes, kWarpSize,
                   /*isInWorkgroupMemory=*/true};
  bool hasChannels = !problem.nest.channels.is(1);

  Cost first;
  double slices = problem.countSlices(schedule);
  auto partials = static_cast<double>(schedule.depth * layout.stripRows);
  double loads = slices * countInputs(rows, layout.stripRows);
  first.addLocating(2);
  first.addLoads(loads,
                 {problem.inputBytes, problem.inputBytes,
                  hasChannels ? schedule.channels : layout.inputColumns});
  first.addLoads(partials, shared);
  first.instructions +=
      loads * (steps.tap + weights::kPerAddress) +
      (slices * countCombinations(rows, layout.stripRows) + 1 +
       static_cast<double>(layout.stripRows) *
           countOuterCombinations(problem, schedule)) *
          steps.combination;
  first.waits = layout.stripRows > 1
                    ? slices
                    : std::ceil(loads / weights::kUnrolledIterations);
  first.registers =
      layout.stripRows > 1 ? countInputs(rows, layout.stripRows) : 0;
  if (schedule.depth > 1)
    first.registers += partials;

  Cost second;
  second.addLocating(2);
  second.addLoads(countInputs(columns, layout.stripColumns), shared);
  second.instructions +=
      countCombinations(columns, layout.stripColumns) * steps.combination;
  bool storesColumns =
      !hasChannels &&
      isKnownMultiple(problem.nest.columns().output, layout.stripColumns);
  second.addOutputs(
      problem, storesColumns ? 1 : static_cast<double>(layout.stripColumns),
      storesColumns ? layout.stripColumns : 1,
      hasChannels ? std::max<int64_t>(kWarpSize / 4 / schedule.channels, 1)
                  : layout.stripColumns);

  Cost cost;
  cost.workgroups = problem.countBlocks(schedule);
  cost.addLocating(problem.nest.axes.size());
  cost.add(first,
           toFloat(ceilDiv(product(layout.getFirstStep()), schedule.threads)));
  cost.add(second,
           toFloat(ceilDiv(product(layout.getSecondStep()), schedule.threads)));
  return cost;
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

TiledKernel::TiledKernel(const Windows &windows, const TileLayout &layout,
                         Shader &shader)
    : windows(windows), nest(windows.nest), layout(layout),
      schedule(layout.schedule), shader(shader), tiles(nest, schedule),
      sharedSizes(layout.getSharedSizes()),
      shared(shader, windows.reducer, toInteger(product(sharedSizes))),
      origin(tiles.getOrigin(shader.workgroup)) {}

void TiledKernel::reduceInputColumn(Int number) const {
  const Reducer &reducer = windows.reducer;
  Extents inTile = delinearize(number, layout.getFirstStep());
  Int row = inTile[0], column = inTile[1], channel = inTile[2];
  // A tile may reach past the last row or channel of the output. It then
  // repeats that row or channel, so that its loads stay inside the input.
  Position position = origin;
  if (!row.is(0))
    position.row() = min(origin.row() + row, nest.rows().output - 1);
  position.channel() = min(origin.channel() + channel, nest.channels - 1);
  InputReader reader(windows, shader, {position, /*exists=*/true},
                     {layout.stripRows, schedule.columns, /*channels=*/1});
  auto read = [&](const Tap &tap) { return reader.readChannels(tap); };
  SmallVector<Axis, 4> axes = getAxesAboveColumns(nest);
  auto reduceRows = [&](const Tap &outer) {
    if (layout.stripRows == 1)
      return windows.reduceAxes(axes.back(), position.row(), outer, /*count=*/1,
                                read);
    const Axis &axis = nest.rows();
    return reduceSlidingWindows(
        reducer, axis, layout.stripRows, [&](int64_t distance) {
          return read(reducer.moveTap(
              outer, axis, axis.getStart(position.row()) + distance,
              isInsideInEveryBlock(axis, layout.stripRows, distance)));
        });
  };

  Tap first = reducer.moveTap(
      Tap().moveToChannel(nest, position.channel()), nest.columns(),
      nest.columns().getStart(origin.column()) + column, /*inside=*/false);
  Partials partials = reducer.reduceUnlessPadding(first, [&](const Tap &tap) {
    return reduceOuterAxes(windows, ArrayRef(axes).drop_back(), position, tap,
                           schedule.depth, layout.stripRows, reduceRows);
  });
  Int place = layout.getPlace(column);
  for (int64_t i : llvm::seq(schedule.depth * layout.stripRows))
    shared.store(partials[i],
                 linearize({i / layout.stripRows, row + i % layout.stripRows,
                            place, channel},
                           sharedSizes));
}

void TiledKernel::finishStrip(Int number) const {
  const Axis &axis = nest.columns();
  Extents inTile = delinearize(number, layout.getSecondStep());
  Int depth = inTile[0], row = inTile[1], strip = inTile[2],
      channel = inTile[3];
  BlockOutput output = tiles.getOutputAt(
      origin, {depth, row, strip * layout.stripColumns, channel});
  when(shader.b, output.exists, [&] {
    // A strip starts just after a gap, so its own gaps are at known distances.
    Int start = strip * layout.getPlace(layout.stripColumns * axis.stride);
    auto load = [&](Int distance) -> Partials {
      return {shared.load(
          linearize({depth, row, start + layout.getPlace(distance), channel},
                    sharedSizes))};
    };
    // Each column has the taps of several rows, so they come out of order.
    Partials partials =
        isShortStrip(axis, layout.stripColumns)
            ? reduceSlidingWindows(windows.reducer.forTapsInAnyOrder(), axis,
                                   layout.stripColumns, load)
            : windows.reducer.reduceInLoop(
                  {0, axis.window}, /*step=*/1, /*mostSteps=*/axis.window,
                  /*count=*/1,
                  [&](Int tap) { return load(tap * axis.dilation); });
    windows.finishColumns(shader, partials, output.position,
                          layout.stripColumns);
  });
}

void TiledKernel::emit() const {
  forEach(shader.b, {shader.thread, product(layout.getFirstStep())},
          schedule.threads, [&](Int number) { reduceInputColumn(number); });
  shader.barrier();
  forEach(shader.b, {shader.thread, product(layout.getSecondStep())},
          schedule.threads, [&](Int number) { finishStrip(number); });
}

/// A bound on the loop iterations of one thread, over both steps.
static Int countTiledLoopSteps(const Windows &windows,
                               const TileLayout &layout) {
  const Nest &nest = windows.nest;
  int64_t threads = layout.schedule.threads;
  Int firstStep = ceilDiv(product(layout.getFirstStep()), threads) *
                  (windows.countLoopSteps(getAxesAboveColumns(nest)) *
                       layout.schedule.depth +
                   1);
  Int secondStep = ceilDiv(product(layout.getSecondStep()), threads) *
                   (nest.columns().window + kLoopExitSteps + 1);
  // Each of the two outer loops may take one more step to end.
  return firstStep + secondStep + 2;
}

void TiledStrategy::emit(const Windows &windows,
                         const Schedule &schedule) const {
  TileLayout layout(windows.getOp(), windows.nest, windows.target, schedule);
  Int loopSteps = countTiledLoopSteps(windows, layout);
  Shader::launch(windows.b, Blocks(windows.nest, schedule).count(),
                 schedule.threads, loopSteps, [&](Shader &shader) {
                   TiledKernel(windows, layout, shader).emit();
                 });
}

const Strategy &getTiledStrategy() {
  static const TiledStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::shader
