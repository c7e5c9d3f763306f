// The separable strategy shares work between overlapping windows:
//
//   for each tile:
//     fill the margins of `tall` with the identity
//     for row, for input column:            // down
//       tall[row][column] = reduction over all axes but the columns
//     for row, for input column:            // only for wide windows
//       wide[row][column] = reduction of a run of sqrt(window) taps in `tall`
//     for row, for output column:           // across
//       reduce the window's runs in `wide` and single taps in `tall`
//       finish and store
//
// Nothing is ever subtracted, so an output depends on its own window alone.

#include "Conversion/PoolToVector/Kernel.h"

#include "Support/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

namespace mlir::pool {
namespace {

/// A vector of input columns or channels, on its way to the scratch rows.
struct Strip {
  Int inputOffset;
  Int scratchOffset;
  Int activeLanes;
};

/// Emits one tile, for one vector of channels or for all of them.
class SeparableTile {
public:
  SeparableTile(const Kernel &kernel, const Tile &tile, const Outputs &slice);
  void emit();

private:
  void fillMargins();
  void forEachStrip(function_ref<void(Strip)> visit);
  void addInput(Accumulator &accumulator, Strip strip, Int offset);
  void addInputRows(Accumulator &accumulator, Strip strip, Interval rows,
                    Int bound);
  void reduceDown();
  void reduceDownSharing(Interval rows, Strip strip);
  void reduceRuns();
  void reduceAcross(const Outputs &outputs);
  Int getRowOffset(Int row) const { return (row - tile.rows.begin) * pitch; }

  const Kernel &kernel;
  IRBuilder &b;
  const Reducer &reducer;
  const Tile &tile;
  const Outputs &slice;
  const int64_t lanes;
  /// The elements in a scratch column, and in a scratch row.
  const int64_t channels;
  const int64_t pitch;
  /// The taps in a run, or 1 if runs do not pay.
  const int64_t run;
  /// The columns axis, as it is in the scratch rows: without a border.
  AxisGeometry scratchAxis;
  /// The input column at the start of a scratch row, and those that exist.
  Int origin;
  Interval inputColumns;
  Buffer tall;
  Buffer wide;
};

} // namespace

/// Runs pay where each is used by several windows.
static int64_t chooseRun(const Axis &columns) {
  int64_t window = columns.window.constantOr(1);
  auto run = static_cast<int64_t>(std::lround(std::sqrt(window)));
  int64_t cost = (run + 2) * columns.stride.constantOr(1) + window / run;
  return cost < window ? run : 1;
}

/// The most neighbouring rows whose windows all share an input row, or 1 where
/// sharing does not pay.
static int64_t chooseSharingRows(const Axis &rows) {
  int64_t count = ceilDiv(rows.window, rows.stride).constantOr(1);
  return rows.dilation.is(1) && count >= 7 ? count : 1;
}

static Buffer allocateScratch(const Kernel &kernel, int64_t pitch) {
  int64_t rows = kernel.nest.rows().output.constantOr(kMaxExtent);
  if (kernel.schedule.tileRows)
    rows = std::min(rows, kernel.schedule.tileRows);
  return Buffer::allocate(kernel.b, kernel.target,
                          kernel.reducer.getStateType(), rows * pitch);
}

SeparableTile::SeparableTile(const Kernel &kernel, const Tile &tile,
                             const Outputs &slice)
    : kernel(kernel), b(kernel.b), reducer(kernel.reducer), tile(tile),
      slice(slice), lanes(kernel.schedule.lanes),
      channels(kernel.schedule.getVectorChannels(kernel.nest)),
      pitch(getScratchPitch(kernel.nest, kernel.schedule)),
      run(chooseRun(kernel.nest.columns())),
      tall(allocateScratch(kernel, pitch)),
      wide(allocateScratch(kernel, pitch)) {
  const Axis &axis = kernel.nest.columns();
  Int columns = tile.columns.size();
  Int span = (columns - 1) * axis.stride + axis.getExtent();
  scratchAxis = {span, columns, axis.window, axis.stride, axis.dilation};
  origin = axis.getStart(tile.columns.begin);
  inputColumns = {origin, origin + span};
  if (axis.hasBorder()) {
    inputColumns.begin = clamp(Int(0), origin, origin + span);
    inputColumns.end = clamp(axis.input, inputColumns.begin, origin + span);
  }
}

/// Whole vectors will do: what they spill into is written later, or is slack.
void SeparableTile::fillMargins() {
  Value identity = reducer.getEmpty(lanes).value;
  Interval left{0, (inputColumns.begin - origin) * channels};
  Interval right{(inputColumns.end - origin) * channels,
                 scratchAxis.input * channels};
  forEach(b, tile.rows, 1, [&](Int row) {
    for (Interval margin : {left, right})
      forEach(b, margin, lanes,
              [&](Int x) { tall.store(identity, getRowOffset(row) + x); });
  });
}

void SeparableTile::forEachStrip(function_ref<void(Strip)> visit) {
  if (kernel.schedule.along == LaneAxis::Channels) {
    forEach(b, inputColumns, 1, [&](Int column) {
      visit({column * kernel.nest.columns().inputStride + slice.channel,
             (column - origin) * channels, slice.activeLanes});
    });
    return;
  }
  forEachVector(b, {inputColumns.begin * channels, inputColumns.end * channels},
                lanes, /*mayOverlap=*/true, [&](Int first, Int count) {
                  visit({first, first - origin * channels, count});
                });
}

void SeparableTile::addInput(Accumulator &accumulator, Strip strip,
                             Int offset) {
  Interval active{0, strip.activeLanes};
  Value elements = kernel.input.load(offset + strip.inputOffset, lanes, active);
  // The idle lanes of a short strip land in the margin.
  bool spills = kernel.schedule.along == LaneAxis::Columns;
  accumulator.add(reducer.prepare(elements), 0,
                  spills ? getLaneMask(b, active, lanes) : Bool(true));
}

/// Adds those of `rows`, at most `bound`, that are in the input.
void SeparableTile::addInputRows(Accumulator &accumulator, Strip strip,
                                 Interval rows, Int bound) {
  const Axis &axis = kernel.nest.rows();
  if (axis.hasBorder())
    rows = {max(rows.begin, 0), min(rows.end, axis.input)};
  visitRange(accumulator, rows, bound, /*unroll=*/bound.constantOr(0) <= 2,
             [&](Accumulator &inner, Int row) {
               visitWindow(inner, kernel.nest.outerAxes(), tile.outer,
                           /*inside=*/false, {row * axis.inputStride},
                           [&](Accumulator &innermost, Tap tap) {
                             addInput(innermost, strip, tap.offset);
                           });
             });
}

/// Reduces `rows`, whose windows share some input rows, in two sweeps of
/// constant work per row (van Herk; Gil and Werman). Going up gives each
/// window's part down to the end of the shared rows, and going down adds the
/// part below them.
void SeparableTile::reduceDownSharing(Interval rows, Strip strip) {
  const Axis &axis = kernel.nest.rows();
  auto windowEnd = [&](Int row) { return axis.getStart(row) + axis.window; };
  auto place = [&](Int row) { return getRowOffset(row) + strip.scratchOffset; };
  auto extend = [&](Partial carried, Int first) {
    Accumulator accumulator(reducer, lanes);
    addInputRows(accumulator, strip, {first, first + axis.stride}, axis.stride);
    accumulator.add(carried);
    return accumulator.get();
  };

  Int last = rows.end - 1;
  Accumulator shared(reducer, lanes);
  addInputRows(shared, strip, {axis.getStart(last), windowEnd(rows.begin)},
               axis.window);
  Partial common = shared.get();
  tall.store(common.value, place(last));
  reducer.carry({1, rows.size()}, 1, common, [&](Int i, Partial carried) {
    Partial upper = extend(carried, axis.getStart(last - i));
    tall.store(upper.value, place(last - i));
    return upper;
  });
  reducer.carry({rows.begin + 1, rows.end}, 1, reducer.getEmpty(lanes),
                [&](Int row, Partial carried) {
                  Partial lower = extend(carried, windowEnd(row - 1));
                  Accumulator both(reducer, lanes);
                  both.add(tall.load(place(row), lanes));
                  both.add(lower);
                  tall.store(both.get().value, place(row));
                  return lower;
                });
}

void SeparableTile::reduceDown() {
  if (int64_t group = chooseSharingRows(kernel.nest.rows()); group > 1) {
    forEach(b, tile.rows, group, [&](Int first) {
      forEachStrip([&](Strip strip) {
        reduceDownSharing({first, min(first + group, tile.rows.end)}, strip);
      });
    });
    return;
  }
  SmallVector<Axis, 4> axes(kernel.nest.allButColumns());
  chooseUnrolledAxes(axes);
  bool separateInterior = !handlesBordersCheaply(axes, reducer);
  kernel.forEachRow(tile, separateInterior, [&](const Outputs &row) {
    forEachStrip([&](Strip strip) {
      Accumulator accumulator(reducer, lanes);
      visitWindow(accumulator, axes, row.getRowPosition(), row.rowInside, {},
                  [&](Accumulator &inner, Tap tap) {
                    addInput(inner, strip, tap.offset);
                  });
      tall.store(accumulator.get().value,
                 getRowOffset(row.getRowPosition().back()) +
                     strip.scratchOffset);
    });
  });
}

void SeparableTile::reduceRuns() {
  Int step = scratchAxis.dilation * channels;
  Interval starts{0, scratchAxis.input * channels - (run - 1) * step};
  forEach(b, tile.rows, 1, [&](Int row) {
    forEach(b, starts, lanes, [&](Int start) {
      Int offset = getRowOffset(row) + start;
      Accumulator accumulator(reducer, lanes);
      visitRange(accumulator, {0, run}, run, run <= kMaxUnrolledTaps,
                 [&](Accumulator &inner, Int tap) {
                   inner.add(tall.load(offset + tap * step, lanes));
                 });
      wide.store(accumulator.get().value, offset);
    });
  });
}

void SeparableTile::reduceAcross(const Outputs &outputs) {
  Int row = getRowOffset(outputs.getRowPosition().back());
  Int start =
      scratchAxis.getStart(outputs.position.back() - tile.columns.begin);
  Accumulator accumulator(reducer, lanes);
  auto addEvery = [&](const Buffer &buffer, Int first, int64_t step,
                      int64_t count) {
    visitRange(accumulator, {0, count}, count, count <= kMaxUnrolledTaps,
               [&](Accumulator &inner, Int i) {
                 Int distance = (first + i * step) * scratchAxis.dilation;
                 inner.add(outputs.columns == 1
                               ? buffer.load(
                                     row + (start + distance) * channels, lanes)
                               : loadColumns(b, buffer, row, scratchAxis,
                                             {start, distance, outputs.columns,
                                              channels, /*inside=*/true}));
               });
  };

  int64_t window = scratchAxis.window.constantOr(1);
  int64_t rest = window % run;
  addEvery(run > 1 ? wide : tall, 0, run, window / run);
  if (rest > 1 && reducer.mayRepeatTaps())
    addEvery(wide, window - run, run, 1);
  else
    addEvery(tall, window - rest, 1, rest);
  kernel.finish(outputs, accumulator.get());
}

void SeparableTile::emit() {
  fillMargins();
  reduceDown();
  if (run > 1)
    reduceRuns();
  kernel.forEachRow(tile, /*separateInterior=*/kernel.countsTaps(),
                    [&](Outputs row) {
                      row.channel = slice.channel;
                      kernel.forEachColumn(tile, row, [&](Outputs outputs) {
                        if (kernel.schedule.along == LaneAxis::Channels)
                          outputs.activeLanes = slice.activeLanes;
                        reduceAcross(outputs);
                      });
                    });
}

void emitSeparable(const Kernel &kernel) {
  kernel.forEachTile([&](const Tile &tile) {
    kernel.forEachChannel(tile, {}, [&](const Outputs &slice) {
      SeparableTile(kernel, tile, slice).emit();
    });
  });
}

} // namespace mlir::pool
