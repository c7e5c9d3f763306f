// The reduce strategy lays vectors along the window, for long contiguous
// windows such as those of global pooling with channels first:
//
//   for row, for `unroll` columns:          // that many outputs
//     for each row of their windows:
//       for each vector in that row:
//         accumulate it, for each output
//     transpose and reduce, to one lane for each output
//     finish and store

#include "Codegen/CPU/Emit/Kernel.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool {

static constexpr int64_t kMaxUnrolledVectors = 8;

namespace {
/// The taps that the windows of some neighbouring outputs have in a row.
class WindowRows {
public:
  WindowRows(const Kernel &kernel, const Outputs &outputs);
  void addTo(Accumulator &accumulator, Tap row) const;

private:
  void addVector(Accumulator &accumulator, Tap row, Int number,
                 bool isWhole) const;

  const Kernel &kernel;
  const Axis &axis;
  const int64_t lanes;
  /// For each output, where its window starts and its taps in the input.
  SmallVector<std::pair<Int, Interval>, 2> windows;
  /// The fewest and the most taps among them.
  Int least, most;
  bool areAlike;
};
} // namespace

WindowRows::WindowRows(const Kernel &kernel, const Outputs &outputs)
    : kernel(kernel), axis(kernel.nest.columns()),
      lanes(kernel.schedule.lanes) {
  bool isWhole = !axis.bins && (outputs.columnsInside || !axis.hasBorder());
  areAlike = isWhole || outputs.columns == 1;
  for (int64_t i : llvm::seq(outputs.columns)) {
    // Idle outputs repeat the last.
    Int position = outputs.position.back() + min(i, outputs.activeLanes - 1);
    Interval taps =
        isWhole ? Interval{0, axis.window} : axis.getTapsInInput(position);
    windows.emplace_back(axis.getStart(position), taps);
    least = i == 0 ? taps.size() : min(least, taps.size());
    most = i == 0 ? taps.size() : max(most, taps.size());
  }
}

void WindowRows::addVector(Accumulator &accumulator, Tap row, Int number,
                           bool isWhole) const {
  const Reducer &reducer = kernel.reducer;
  Span vectors;
  for (auto [start, taps] : windows) {
    Int first = taps.begin + number * lanes;
    Interval active{0, isWhole ? lanes : taps.end - first};
    vectors.push_back(kernel.loadTaps(row.offset + start + first, lanes, active,
                                      /*masks=*/!reducer.hasIndices()));
    if (reducer.hasIndices()) {
      Int lane =
          createIndexVector(kernel.b, lanes, [](int64_t i) { return i; });
      return accumulator.add(vectors.front(),
                             row.index + (first + lane) * axis.planeStride,
                             getLaneMask(kernel.b, active, lanes));
    }
  }
  accumulator.add(reducer.concatenate(vectors));
}

void WindowRows::addTo(Accumulator &accumulator, Tap row) const {
  auto addAll = [&](Interval numbers, bool areWhole) {
    int64_t vectors = ceilDiv(axis.window, lanes).constantOr(kMaxExtent);
    visitRange(accumulator, numbers, axis.window / lanes,
               vectors <= kMaxUnrolledVectors, [&](Accumulator &inner, Int i) {
                 addVector(inner, row, i, areWhole);
               });
  };
  if ((axis.window <= lanes).isTrue())
    return addVector(accumulator, row, 0, /*isWhole=*/false);
  Int whole = least / lanes;
  addAll({0, whole}, /*areWhole=*/true);
  if (!(most == whole * lanes).isTrue())
    addVector(accumulator, row, whole, /*isWhole=*/false);
  if (!areAlike)
    addAll({whole + 1, ceilDiv(most, lanes)}, /*areWhole=*/false);
}

/// Reduces each of the vectors in `all` to one lane. A step adds the odd lanes
/// of two vectors to the even ones, so that no register is ever half empty.
static Value reduceEach(const Kernel &kernel, Value all) {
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

static void emitOutputs(const Kernel &kernel, const Outputs &outputs) {
  WindowRows windowRows(kernel, outputs);
  Accumulator accumulator(kernel.reducer,
                          outputs.columns * kernel.schedule.lanes);
  visitWindow(
      accumulator, kernel.nest.allButColumns(), outputs.getRowPosition(),
      outputs.rowInside, {},
      [&](Accumulator &inner, Tap row) { windowRows.addTo(inner, row); });
  Partial all = accumulator.get();
  kernel.finish(outputs, outputs.columns == 1
                             ? kernel.reducer.reduceLanes(all)
                             : Partial{reduceEach(kernel, all.value), {}});
}

void emitReduce(const Kernel &kernel) {
  kernel.forEachTile([&](const Tile &tile) {
    kernel.forEachRow(tile, tile.getOrigin(), /*separateInterior=*/false,
                      [&](const Outputs &row) {
                        kernel.forEachColumn(tile, row,
                                             [&](const Outputs &outputs) {
                                               emitOutputs(kernel, outputs);
                                             });
                      });
  });
}

} // namespace mlir::pool
