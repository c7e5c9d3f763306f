#include "Codegen/GPU/Emit/BlockKernel.h"

#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/InputReader.h"
#include "Codegen/GPU/Emit/SlidingWindows.h"

#include <map>

namespace mlir::pool::shader {

namespace {
/// Emits the code of one thread. In a list of partials, the channel varies
/// fastest, then the column, the row and the depth.
class BlockKernel {
public:
  BlockKernel(const Windows &windows, const Schedule &schedule, Shader &shader,
              Int blockNumber);
  void emit() const;

private:
  /// The columns of one row that have been loaded, by their distance from the
  /// block's first tap.
  using PartialsByDistance = std::map<int64_t, Partials>;

  /// Loads the block's channels at `tap`, and returns a partial for each.
  Partials loadChannels(const Tap &tap) const;
  /// Adds the input column `distance` after `start` in `row` to `loaded`, with
  /// any other columns that come in the same vector.
  void loadColumn(const Tap &row, Int start, int64_t distance,
                  PartialsByDistance &loaded) const;
  /// Reduces one input row to a partial for each column and channel.
  Partials reduceRow(const Tap &row) const;
  /// Reduces the rows and columns at one tap of the outer axes to a partial for
  /// each output of the block.
  Partials reduceRowsAndColumns(const Tap &outer) const;

  const Windows &windows;
  const Nest &nest;
  const Schedule &schedule;
  Shader &shader;
  /// The position of the block's first output.
  const Position origin;
  const int64_t columnsPerLoad;
  const InputReader reader;
};

} // namespace

Extents getColumnAlignments(const Axis &columns, const Schedule &schedule) {
  if (schedule.columns == 1 || !columns.padLow.getConstant())
    return {1};
  return {schedule.columns * columns.stride, columns.input};
}

BlockKernel::BlockKernel(const Windows &windows, const Schedule &schedule,
                         Shader &shader, Int blockNumber)
    : windows(windows), nest(windows.nest), schedule(schedule), shader(shader),
      origin(Blocks(nest, schedule).getOrigin(blockNumber)),
      columnsPerLoad(windows.chooseColumnsPerLoad(
          getColumnAlignments(nest.columns(), schedule))),
      reader(windows, shader, {origin, /*exists=*/true},
             {schedule.rows, schedule.columns, schedule.channels}) {}

Partials BlockKernel::loadChannels(const Tap &tap) const {
  return reader.readChannels(tap.moveToChannel(nest, origin.channel()));
}

void BlockKernel::loadColumn(const Tap &row, Int start, int64_t distance,
                             PartialsByDistance &loaded) const {
  const Axis &axis = nest.columns();
  auto moveTo = [&](int64_t column) {
    return windows.reducer.moveTap(
        row, axis, start + column,
        isInsideInEveryBlock(axis, schedule.columns, column), columnsPerLoad);
  };
  if (columnsPerLoad == 1) {
    loaded[distance] = loadChannels(moveTo(distance));
    return;
  }
  // A row is a whole number of aligned vectors. So a vector is either wholly
  // inside the row or wholly outside, and one test serves all its columns.
  int64_t first = distance - llvm::mod(distance - *axis.padLow.getConstant(),
                                       columnsPerLoad);
  for (Partial partial : reader.readColumns(moveTo(first), columnsPerLoad))
    loaded[first++] = {partial};
}

Partials BlockKernel::reduceRow(const Tap &row) const {
  const Axis &axis = nest.columns();
  Int start = axis.getStart(origin.column());
  PartialsByDistance loaded;
  return reduceSlidingWindows(windows.reducer, axis, schedule.columns,
                              [&](int64_t distance) {
                                if (!loaded.count(distance))
                                  loadColumn(row, start, distance, loaded);
                                return loaded[distance];
                              });
}

Partials BlockKernel::reduceRowsAndColumns(const Tap &outer) const {
  const Axis &axis = nest.rows();
  Int start = axis.getStart(origin.row());
  return reduceSlidingWindows(
      windows.reducer, axis, schedule.rows, [&](int64_t distance) {
        bool inside = isInsideInEveryBlock(axis, schedule.rows, distance);
        return windows.reducer.reduceUnlessPadding(
            windows.reducer.moveTap(outer, axis, start + distance, inside),
            [&](const Tap &row) { return reduceRow(row); });
      });
}

void BlockKernel::emit() const {
  Partials partials;
  int64_t perRow = schedule.columns * schedule.channels;
  if (schedule.getBlockPositions() == 1)
    partials =
        windows.reduceTaps(nest.axes, origin, Tap(), schedule.channels,
                           [&](const Tap &tap) { return loadChannels(tap); });
  else
    partials = reduceOuterAxes(
        windows, nest.outerAxes(), origin, Tap(), schedule.depth,
        schedule.rows * perRow,
        [&](const Tap &outer) { return reduceRowsAndColumns(outer); });

  for (int64_t number : llvm::seq(schedule.depth * schedule.rows)) {
    Position position = origin;
    Bool exists = true;
    auto moveBy = [&](Int &index, int64_t steps, const Axis &axis,
                      int64_t size) {
      index = index + steps;
      if (steps > 0 && !isKnownMultiple(axis.output, size))
        exists = exists & (index < axis.output);
    };
    moveBy(position.row(), number % schedule.rows, nest.rows(), schedule.rows);
    if (schedule.depth > 1)
      moveBy(position.depth(), number / schedule.rows, nest.outerAxes().back(),
             schedule.depth);
    when(shader.b, exists, [&] {
      windows.finishColumns(shader,
                            ArrayRef(partials).slice(number * perRow, perRow),
                            position, schedule.columns);
    });
  }
}

void emitBlockOfThread(const Windows &windows, const Schedule &schedule,
                       Shader &shader, Int blockNumber) {
  BlockKernel(windows, schedule, shader, blockNumber).emit();
}

} // namespace mlir::pool::shader
