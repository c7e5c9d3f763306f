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

#include "Codegen/CPU/Emit/Sweeps.h"

namespace mlir::pool {
namespace {

/// A vector of input columns or channels, on its way to the scratch rows.
struct Strip {
  Int inputOffset;
  Int scratchOffset;
  Interval activeLanes;
};

/// Loads from the scratch rows at an offset, some way into each window.
using TapLoader = function_ref<Value(Int buffer, Int distance)>;

/// Emits one tile, for one vector of channels or for all of them.
class SeparableTile {
public:
  SeparableTile(const Kernel &kernel, const Buffer &scratch, int64_t wide,
                const Tile &tile, const Outputs &slice);
  void emit();

private:
  void fillMargins();
  void forEachStrip(function_ref<void(Strip)> visit);
  void reduceDown();
  void reduceDownSharing(Interval rows, Strip strip);
  void reduceDownRowByRow(Strip strip);
  void addWindow(Accumulator &accumulator, Int run, TapLoader load) const;
  void reduceEverywhere(Int destination, Int taps,
                        function_ref<void(Accumulator &, TapLoader)> add);
  Value loadTap(const Outputs &outputs, Int buffer, Int distance) const;
  void reduceAcross(Int run);
  Int getRowOffset(Int row) const { return (row - tile.rows.begin) * pitch; }

  const Kernel &kernel;
  IRBuilder &b;
  const Reducer &reducer;
  const Tile &tile;
  const Outputs &slice;
  const int64_t lanes;
  /// The elements in a scratch column, and in a scratch row.
  const int64_t channels;
  Int pitch;
  /// Holds the `tall` rows from 0 on, and the `wide` ones from that offset on.
  const Buffer &scratch;
  const int64_t wide;
  /// The columns axis, as it is in the scratch rows: without a border.
  AxisGeometry scratchAxis;
  /// The input column at the start of a scratch row, and those that exist.
  Int origin;
  Interval inputColumns;
};

} // namespace

static int64_t getPassLanes(const Kernel &kernel) {
  return 4 * kernel.target.getLanes(kernel.reducer.getStateType());
}

SeparableTile::SeparableTile(const Kernel &kernel, const Buffer &scratch,
                             int64_t wide, const Tile &tile,
                             const Outputs &slice)
    : kernel(kernel), b(kernel.b), reducer(kernel.reducer), tile(tile),
      slice(slice), lanes(kernel.schedule.lanes),
      channels(kernel.schedule.getVectorChannels(kernel.nest)),
      scratch(scratch), wide(wide) {
  const Axis &axis = kernel.nest.columns();
  Int columns = tile.columns.size();
  Int span = axis.getSpan(columns);
  scratchAxis = {span, columns, axis.window, axis.stride, axis.dilation};
  origin = axis.getStart(tile.columns.begin);
  inputColumns = {origin, origin + span};
  if (axis.hasBorder()) {
    inputColumns.begin = clamp(Int(0), origin, origin + span);
    inputColumns.end = clamp(axis.input, inputColumns.begin, origin + span);
  }
  pitch = ceilDiv(span * channels, lanes) * lanes;
}

/// Vectors along the columns need none of this: their masks fill the margins.
void SeparableTile::fillMargins() {
  Value identity = reducer.getEmpty(lanes).value;
  for (Interval margin :
       {Interval{0, inputColumns.begin - origin},
        Interval{inputColumns.end - origin, scratchAxis.input}})
    forEach(b, margin, 1, [&](Int column) {
      forEach(b, tile.rows, 1, [&](Int row) {
        scratch.store(identity, getRowOffset(row) + column * channels);
      });
    });
}

void SeparableTile::forEachStrip(function_ref<void(Strip)> visit) {
  if (kernel.schedule.along == LaneAxis::Channels) {
    forEach(b, inputColumns, 1, [&](Int column) {
      visit({column * kernel.nest.columns().inputStride + slice.channel,
             (column - origin) * channels,
             {0, slice.activeLanes}});
    });
    return;
  }
  // The strips are aligned in the scratch rows, since split stores are slow.
  Interval present{(inputColumns.begin - origin) * channels,
                   (inputColumns.end - origin) * channels};
  auto visitAt = [&](Int first, Int, bool isWhole) {
    visit({origin * channels + first, first,
           isWhole ? Interval{0, lanes}
                   : Interval{present.begin - first, present.end - first}});
  };
  if (present.isConstant() && pitch.getConstant())
    return forEachBlock(b, {0, pitch}, lanes, present, /*mayOverlap=*/false,
                        visitAt);
  forEach(b, {0, pitch}, lanes, [&](Int first) {
    specialize(b, (present.begin <= first) & (first + lanes <= present.end),
               [&](bool isWhole) { visitAt(first, lanes, isWhole); });
  });
}

void SeparableTile::reduceDownSharing(Interval rows, Strip strip) {
  const Axis &axis = kernel.nest.rows();
  auto addRow = [&](Accumulator &accumulator, Int row) {
    addPlanes(accumulator, kernel, tile,
              row * axis.inputStride + strip.inputOffset, strip.activeLanes);
  };
  Sweeps down{reducer, axis, lanes, addRow};
  Accumulator shared(reducer, lanes);
  down.addInputs(shared, down.getShared(rows), axis.window);
  auto place = [&](Int row) { return getRowOffset(row) + strip.scratchOffset; };
  down.run(rows, shared.get(), scratch, place,
           [&](Int row, Value window) { scratch.store(window, place(row)); });
}

void SeparableTile::reduceDownRowByRow(Strip strip) {
  SmallVector<Axis, 4> axes(kernel.nest.allButColumns());
  chooseUnrolledAxes(axes);
  // A dilation from the run time takes divisions to find the borders.
  bool separateInterior = !handlesBordersCheaply(axes, reducer) ||
                          !axes.back().dilation.getConstant();
  kernel.forEachRow(tile, slice, separateInterior, [&](const Outputs &row) {
    Accumulator accumulator(reducer, lanes);
    visitWindow(accumulator, axes, row.getRowPosition(), row.rowInside, {},
                [&](Accumulator &inner, Tap tap) {
                  addStrip(inner, kernel, tap.offset + strip.inputOffset,
                           strip.activeLanes);
                });
    scratch.store(accumulator.get().value,
                  getRowOffset(row.getRowPosition().back()) +
                      strip.scratchOffset);
  });
}

void SeparableTile::reduceDown() {
  Int group = getSharingRows(kernel.nest.rows());
  specialize(b, group > 1, [&](bool shares) {
    if (!shares)
      return forEachStrip([&](Strip strip) { reduceDownRowByRow(strip); });
    forEach(b, tile.rows, group, [&](Int first) {
      forEachStrip([&](Strip strip) {
        reduceDownSharing({first, min(first + group, tile.rows.end)}, strip);
      });
    });
  });
}

/// Visits `0 .. count`, without a loop where that is short.
static void visitTaps(Accumulator &accumulator, Int count, Visitor<Int> visit) {
  visitRange(accumulator, {0, count}, count,
             (count <= kMaxUnrolledTaps).isTrue(), visit);
}

/// Adds the taps of a window, of which `wide` has runs if `run` is over 1.
void SeparableTile::addWindow(Accumulator &accumulator, Int run,
                              TapLoader load) const {
  auto addEvery = [&](Int buffer, Int first, Int step, Int count) {
    visitTaps(accumulator, count, [&](Accumulator &inner, Int i) {
      inner.add(load(buffer, (first + i * step) * scratchAxis.dilation));
    });
  };
  Int window = scratchAxis.window;
  Int rest = window % run;
  if (reducer.mayRepeatTaps())
    return visitTaps(
        accumulator, ceilDiv(window, run), [&](Accumulator &inner, Int i) {
          inner.add(load(select(run > 1, wide, 0),
                         min(i * run, window - run) * scratchAxis.dilation));
        });
  addEvery(select(run > 1, wide, 0), 0, run, window / run);
  addEvery(0, window - rest, 1, rest);
}

/// Reduces at every input column of all rows, as if they were one long row.
/// That keeps several registers busy, however short the rows are.
void SeparableTile::reduceEverywhere(
    Int destination, Int taps,
    function_ref<void(Accumulator &, TapLoader)> add) {
  int64_t width = getPassLanes(kernel);
  Int reach = (taps - 1) * scratchAxis.dilation * channels;
  forEach(b, {0, tile.rows.size() * pitch - reach}, width, [&](Int start) {
    Accumulator accumulator(reducer, width);
    add(accumulator, [&](Int buffer, Int distance) {
      return scratch.load(buffer + start + distance * channels, width);
    });
    scratch.store(accumulator.get().value, destination + start);
  });
}

/// Loads from the scratch buffer at `buffer`, `distance` into each window.
Value SeparableTile::loadTap(const Outputs &outputs, Int buffer,
                             Int distance) const {
  Int row = buffer + getRowOffset(outputs.getRowPosition().back());
  Int column = outputs.position.back() - tile.columns.begin;
  if (outputs.columns == 1)
    return scratch.load(
        row + (scratchAxis.getStart(column) + distance) * channels, lanes);
  // Only taps in straight-line code gain from sharing their loads.
  Int skipped = distance.getConstant() ? 0 : std::exchange(distance, 0);
  Type type = VectorType::get(lanes, reducer.getStateType());
  return withCommonStrides(b, scratchAxis, kMaxShuffledStride, type,
                           [&](const AxisGeometry &axis) -> Values {
                             return {loadColumns(
                                 b, scratch, row, axis,
                                 {axis.getStart(column) + skipped, distance,
                                  outputs.columns, channels, /*inside=*/true})};
                           })
      .front();
}

/// Walks down the columns, so that masks and divisors are computed once.
void SeparableTile::reduceAcross(Int run) {
  kernel.forEachColumn(tile, slice, [&](Outputs outputs) {
    if (kernel.schedule.along == LaneAxis::Channels)
      outputs.activeLanes = slice.activeLanes;
    kernel.forEachRow(tile, outputs, /*separateInterior=*/kernel.countsTaps(),
                      [&](const Outputs &vector) {
                        Accumulator accumulator(reducer, lanes);
                        addWindow(accumulator, run,
                                  [&](Int buffer, Int distance) {
                                    return loadTap(vector, buffer, distance);
                                  });
                        kernel.finish(vector, accumulator.get());
                      });
  });
}

void SeparableTile::emit() {
  if (kernel.schedule.along == LaneAxis::Channels)
    fillMargins();
  reduceDown();
  // A loop over taps is too slow for single vectors, and more so with a stride.
  bool inPlace = kernel.schedule.along == LaneAxis::Columns &&
                 !scratchAxis.window.getConstant();
  Int run = getRunLength(scratchAxis.window, inPlace ? 1 : scratchAxis.stride);
  when(b, run > 1, [&] {
    reduceEverywhere(wide, run, [&](Accumulator &accumulator, TapLoader load) {
      visitTaps(accumulator, run, [&](Accumulator &inner, Int tap) {
        inner.add(load(0, tap * scratchAxis.dilation));
      });
    });
  });
  if (inPlace) {
    reduceEverywhere(0, scratchAxis.window,
                     [&](Accumulator &accumulator, TapLoader load) {
                       addWindow(accumulator, run, load);
                     });
    scratchAxis.window = run = 1;
  }
  reduceAcross(run);
}

void emitSeparable(const Kernel &kernel, const ScratchRows &rows) {
  // A pass or a strided load may end past the last row.
  int64_t size = rows.capacity + getPassLanes(kernel) +
                 kMaxShuffledStride * kernel.schedule.lanes;
  Int rowsAtOnce = rows.rowsAtOnce;
  kernel.forEachTile([&](Tile tile) {
    Buffer scratch = Buffer::allocate(kernel.b, kernel.target,
                                      kernel.reducer.getStateType(), 2 * size);
    Interval all = tile.rows;
    auto emitRows = [&](Interval some) {
      tile.rows = some;
      kernel.forEachChannel(tile, tile.getOrigin(), [&](const Outputs &slice) {
        SeparableTile(kernel, scratch, size, tile, slice).emit();
      });
    };
    if (rowsAtOnce.getConstant())
      return emitRows(all);
    forEach(kernel.b, all, rowsAtOnce, [&](Int first) {
      emitRows({first, min(first + rowsAtOnce, all.end)});
    });
  });
}

} // namespace mlir::pool
