// The direct strategy goes straight from the input to the output:
//
//   for row, for column, for channel:       // one vector of outputs
//     for each tap of the window:
//       accumulate a vector of inputs
//     finish and store
//
// With `unroll`, that many rows advance side by side. A core fetches several
// streams from memory faster than one.

#include "Codegen/CPU/Emit/Kernel.h"

#include "Dialect/Utils/Lanes.h"

namespace mlir::pool {

/// Adds a row of the window, where all lanes are channels of one column.
static void addChannelTaps(const Kernel &kernel, const Outputs &outputs,
                           Accumulator &accumulator, Tap row) {
  visitWindow(accumulator, kernel.nest.columns(), outputs.position.back(),
              outputs.columnsInside, row, [&](Accumulator &inner, Tap tap) {
                Value elements = kernel.input.load(tap.offset + outputs.channel,
                                                   outputs.getLanes(),
                                                   {0, outputs.activeLanes});
                inner.add(kernel.reducer.prepare(elements), tap.index);
              });
}

/// Adds a row of the windows of several columns.
static void addColumnTaps(const Kernel &kernel, const Outputs &outputs,
                          Accumulator &accumulator, Tap row) {
  const Axis &axis = kernel.nest.columns();
  Int first = outputs.position.back();
  auto addTap = [&](Accumulator &inner, Int number) {
    ColumnTap tap{axis.getStart(first), number * axis.dilation, outputs.columns,
                  outputs.channels, outputs.columnsInside};
    // Lanes that hold no output need no mask.
    Interval lanes = getLanesInInput(axis, tap);
    if (!axis.hasBorder() || (lanes.end >= outputs.activeLanes).isTrue())
      lanes.end = outputs.getLanes();
    Value elements = loadColumns(kernel.b, kernel.input, row.offset, axis, tap);
    inner.add(kernel.reducer.prepare(elements),
              row.index + tap.distance * axis.planeStride,
              getLaneMask(kernel.b, lanes, outputs.getLanes()));
  };
  if (outputs.columnsInside || axis.unrolled || !axis.hasBorder())
    return visitRange(accumulator, {0, axis.window}, axis.window, axis.unrolled,
                      addTap);

  // Later columns meet the input with earlier taps. With a long stride, most of
  // the taps in between meet it in no column.
  Int columns = outputs.activeLanes / outputs.channels;
  Int last = first + columns - 1;
  if ((axis.stride <= kMaxShuffledStride).isTrue())
    return visitRange(
        accumulator,
        {axis.getTapsInInput(last).begin, axis.getTapsInInput(first).end},
        axis.window, /*unroll=*/false, addTap);
  visitRange(accumulator, {0, columns}, outputs.columns, /*unroll=*/false,
             [&](Accumulator &inner, Int back) {
               Interval taps = axis.getTapsInInput(last - back);
               Int visited = select(back == 0, 0,
                                    axis.getTapsInInput(last - back + 1).end);
               visitRange(inner, {max(taps.begin, visited), taps.end},
                          axis.window, /*unroll=*/false, addTap);
             });
}

static void emitVector(const Kernel &kernel, const Outputs &outputs) {
  auto *addTaps = outputs.columns > 1 ? addColumnTaps : addChannelTaps;
  Accumulator accumulator(kernel.reducer, outputs.getLanes());
  visitWindow(accumulator, kernel.nest.allButColumns(),
              outputs.getRowPosition(), outputs.rowInside, {},
              [&](Accumulator &inner, Tap row) {
                addTaps(kernel, outputs, inner, row);
              });
  kernel.finish(outputs, accumulator.get());
}

static void emitTile(const Kernel &kernel, const Tile &tile) {
  bool separateInterior =
      !handlesBordersCheaply(kernel.nest.allButColumns(), kernel.reducer);
  auto emitChannels = [&](const Outputs &column) {
    kernel.forEachChannel(tile, column, [&](const Outputs &outputs) {
      emitVector(kernel, outputs);
    });
  };
  int64_t together = kernel.schedule.unroll;
  if (together == 1)
    return kernel.forEachRow(tile, tile.getOrigin(), separateInterior,
                             [&](const Outputs &row) {
                               kernel.forEachColumn(tile, row, emitChannels);
                             });

  forEach(kernel.b, tile.rows, together, [&](Int first) {
    Tile band = tile;
    band.rows = {first, min(first + together, tile.rows.end)};
    kernel.forEachColumn(band, band.getOrigin(), [&](const Outputs &column) {
      kernel.forEachRow(band, column, separateInterior, emitChannels);
    });
  });
}

void emitDirect(const Kernel &kernel) {
  kernel.forEachTile([&](const Tile &tile) { emitTile(kernel, tile); });
}

} // namespace mlir::pool
