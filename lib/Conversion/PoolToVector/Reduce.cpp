// The reduce strategy lays vectors along the window, for long contiguous
// windows such as those of global pooling with channels first:
//
//   for row, for column:                    // one output
//     for each row of the window:
//       for each vector in that row:
//         accumulate it
//     reduce the lanes to one, finish and store

#include "Conversion/PoolToVector/Kernel.h"

#include "Support/Lanes.h"

namespace mlir::pool {

static constexpr int64_t kMaxUnrolledVectors = 8;

static void addWindowRow(const Kernel &kernel, const Outputs &output,
                         Accumulator &accumulator, Tap row) {
  const Axis &axis = kernel.nest.columns();
  int64_t lanes = kernel.schedule.lanes;
  Int position = output.position.back();
  Interval taps = output.columnsInside && !axis.bins
                      ? Interval{0, axis.window}
                      : axis.getTapsInInput(position);
  auto addVector = [&](Accumulator &inner, Int number, Int count) {
    Int first = taps.begin + number * lanes;
    Value elements = kernel.input.load(
        row.offset + axis.getStart(position) + first, lanes, {0, count});
    Int lane = Int::vector(kernel.b, lanes, [](int64_t i) { return i; });
    inner.add(kernel.reducer.prepare(elements),
              row.index + (first + lane) * axis.planeStride,
              getLaneMask(kernel.b, {0, count}, lanes));
  };

  int64_t bound = axis.window.constantOr(kMaxExtent);
  if (bound <= lanes)
    return addVector(accumulator, 0, taps.size());
  Int whole = taps.size() / lanes;
  visitRange(accumulator, {0, whole}, axis.window / lanes,
             bound <= kMaxUnrolledVectors * lanes,
             [&](Accumulator &inner, Int i) { addVector(inner, i, lanes); });
  if (Int rest = taps.size() % lanes; !rest.is(0))
    addVector(accumulator, whole, rest);
}

void emitReduce(const Kernel &kernel) {
  kernel.forEachTile([&](const Tile &tile) {
    kernel.forEachRow(
        tile, /*separateInterior=*/false, [&](const Outputs &row) {
          kernel.forEachColumn(tile, row, [&](const Outputs &output) {
            Accumulator accumulator(kernel.reducer, kernel.schedule.lanes);
            visitWindow(accumulator, kernel.nest.allButColumns(),
                        output.getRowPosition(), output.rowInside, {},
                        [&](Accumulator &inner, Tap windowRow) {
                          addWindowRow(kernel, output, inner, windowRow);
                        });
            kernel.finish(output,
                          kernel.reducer.reduceLanes(accumulator.get()));
          });
        });
  });
}

} // namespace mlir::pool
