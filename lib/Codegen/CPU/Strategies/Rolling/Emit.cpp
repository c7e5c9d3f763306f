// The loop nest of the rolling strategy, which Rolling.h sketches.

#include "Codegen/CPU/Strategies/Rolling/Rolling.h"

#include "Codegen/CPU/Strategies/Rolling/History.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool::cpu {

namespace {

/// The output columns in a strip, and the vectors that cover them.
struct StripWidth {
  Int columns;
  int64_t vectors;
  /// Bounds on `columns`. Without the second, they may fill all vectors.
  int64_t leastColumns = 1;
  std::optional<int64_t> mostColumns = std::nullopt;
};

/// The outputs that a strip has in each row, and the pieces in which it holds
/// them. A piece is one element of a `Span`.
struct RollingStrip : StripWidth {
  RollingStrip(const Kernel &kernel, const Outputs &first, StripWidth width);

  int64_t countPieces(int64_t elements) const {
    return llvm::divideCeilSigned(elements, pieceLanes);
  }

  /// The strip's first vector of outputs.
  const Outputs &first;
  /// The lanes in a piece, and the pieces in a vector of outputs.
  int64_t pieceLanes;
  int64_t piecesPerVector;
  /// The most elements in one row of the strip's outputs, and of its inputs.
  int64_t outputElements;
  int64_t inputElements;
  /// Those of its input elements that are sure to be no padding.
  Interval presentElements;
};

/// A place in the inputs that is safe to read, and whether it holds a tap.
struct TapSource {
  InputOffsets offsets;
  Bool isTap;
};

/// Loads the input rows of a strip, and reduces the outer axes on the way.
class StripLoader {
public:
  StripLoader(const Kernel &kernel, const Tile &tile,
              const RollingStrip &strip);

  /// The strip's span of the input row `row`, which must exist.
  Span loadRow(Int row) const;

private:
  TapSource getSource(const Axis &axis, Int position, bool inside) const;
  Value loadPiece(Int row, int64_t number) const;

  const Kernel &kernel;
  const RollingStrip &strip;
  /// One entry for each tap that the window has on the outer axes.
  SmallVector<TapSource> planes;
};

/// Emits the walk down one strip of a tile.
class StripWalker {
public:
  /// `rings` is the memory for a history that does not fit in registers.
  StripWalker(const Kernel &kernel, const Tile &tile,
              const std::optional<Buffer> &rings, const RollingStrip &strip);
  void emit();

private:
  Span readRow(Int row, Bool isNeeded) const;
  Span reducePhaseDown(Phase phase, Int row, Int time);
  void finishRow(Int row, const Span &results) const;

  const Kernel &kernel;
  IRBuilder &b;
  const Tile &tile;
  const RollingStrip &strip;
  const Axis &rows;
  const RollingLayout layout;
  const StripLoader loader;
  const SpanReducer spans;
  History history;
};

} // namespace

RollingStrip::RollingStrip(const Kernel &kernel, const Outputs &first,
                           StripWidth width)
    : StripWidth(width), first(first) {
  // A piece is a register where that is possible, even if it splits a column.
  // LLVM would take a vector of an odd size through the loop as scalars.
  int64_t registerLanes = kernel.target.getLanes(kernel.reducer.getStateType());
  bool splitsIntoRegisters = kernel.schedule.isAlongColumns() &&
                             kernel.schedule.lanes % registerLanes == 0;
  pieceLanes = splitsIntoRegisters ? registerLanes : kernel.schedule.lanes;
  piecesPerVector = first.getLanes() / pieceLanes;

  int64_t most =
      columns.constantOr(mostColumns.value_or(vectors * first.columns));
  outputElements = most * first.channels;
  inputElements =
      toInteger(kernel.nest.columns().getSpan(most)) * first.channels;

  const Axis &axis = kernel.nest.columns();
  Int inLastWindow = axis.getExtent() - axis.padHigh;
  if (axis.overhang)
    inLastWindow = min(inLastWindow, 1);
  Int end = (leastColumns - 1) * axis.stride + inLastWindow;
  presentElements = {axis.padLow.constantOr(kMaxExtent) * first.channels,
                     end.constantOr(0) * first.channels};
}

//===----------------------------------------------------------------------===//
// Loading a row
//===----------------------------------------------------------------------===//

StripLoader::StripLoader(const Kernel &kernel, const Tile &tile,
                         const RollingStrip &strip)
    : kernel(kernel), strip(strip) {
  // Each outer axis multiplies the planes so far by the taps of its window.
  planes.push_back({kernel.inputs.getLaneOffsets(strip.first.channel), true});
  for (auto [axis, position] :
       llvm::zip_equal(kernel.nest.outerAxes(), tile.outer)) {
    SmallVector<TapSource> extended;
    for (const TapSource &plane : planes) {
      for (int64_t tap : llvm::seq(toInteger(axis.window))) {
        TapSource source =
            getSource(axis, axis.getStart(position) + tap * axis.dilation,
                      /*inside=*/!axis.hasBorder());
        extended.push_back(
            {plane.offsets + source.offsets, plane.isTap & source.isTap});
      }
    }
    planes = std::move(extended);
  }
}

/// The source for `position` on `axis`. A position in the padding is moved to
/// the nearest input, so that it can be read. `inside` promises that the
/// position is in the input.
TapSource StripLoader::getSource(const Axis &axis, Int position,
                                 bool inside) const {
  if (inside)
    return {position * axis.inputStrides, true};
  Bool isTap = Interval{0, axis.input}.contains(position);
  if (!isTap.getConstant() && mayRepeatNearestTap(axis, kernel.reducer))
    isTap = true;
  return {clamp(position, 0, axis.input - 1) * axis.inputStrides, isTap};
}

/// Loads the piece numbered `number` from each plane, and combines them.
/// Returns null if the piece is known to lie in the padding.
Value StripLoader::loadPiece(Int row, int64_t number) const {
  const Axis &axis = kernel.nest.columns();
  const Outputs &first = strip.first;
  int64_t lanes = strip.pieceLanes;
  Int start = axis.getStart(first.position.back());

  Int inRow = start * first.channels + number * lanes;
  TapSource column{kernel.inputs.getLaneOffsets(inRow), true};
  Interval active{0, first.activeLanes};
  bool masks = false;
  if (kernel.schedule.isAlongChannels()) {
    // The piece is one column.
    column = getSource(axis, start + number, first.columnsInside);
  } else if (first.columnsInside) {
    // Only the last piece can be partial, and no window uses its other lanes.
    active.end = strip.inputElements - number * lanes;
  } else {
    // The lanes to the left and to the right of the input row are padding.
    active = {0 - inRow, axis.input * first.channels - inRow};
    if ((strip.presentElements.begin <= number * lanes).isTrue())
      active.begin = 0;
    if (((number + 1) * lanes <= strip.presentElements.end).isTrue())
      active.end = lanes;
    column.isTap =
        !(active.end <= 0).isTrue() && !(active.begin >= lanes).isTrue();
    masks = axis.hasBorder();
  }
  if (column.isTap.isFalse())
    return {};

  auto getOffsets = [&](const TapSource &plane) {
    return plane.offsets + row * kernel.nest.rows().inputStrides +
           column.offsets;
  };
  Accumulator accumulator(kernel.reducer, lanes);
  for (const TapSource &plane : planes) {
    Value states = kernel.loadTaps(getOffsets(plane), lanes, active, masks);
    accumulator.add(states, /*index=*/0, plane.isTap & column.isTap);
  }
  // The earlier planes were read for earlier outputs, and are in the cache.
  kernel.prefetchInputs(getOffsets(planes.back()), lanes);
  return accumulator.get().value;
}

Span StripLoader::loadRow(Int row) const {
  Span span;
  for (int64_t i : llvm::seq(strip.countPieces(strip.inputElements)))
    span.push_back(loadPiece(row, i));
  return span;
}

//===----------------------------------------------------------------------===//
// Walking down a strip
//===----------------------------------------------------------------------===//

StripWalker::StripWalker(const Kernel &kernel, const Tile &tile,
                         const std::optional<Buffer> &rings,
                         const RollingStrip &strip)
    : kernel(kernel), b(kernel.b), tile(tile), strip(strip),
      rows(kernel.nest.rows()), layout(kernel.nest, kernel.schedule),
      loader(kernel, tile, strip),
      spans(kernel.reducer, strip.pieceLanes, strip.first.channels),
      history(rings, strip.pieceLanes) {}

/// What the input row `row` contributes to the reduction down. That is the
/// identity if the row is padding, or if `isNeeded` is false.
Span StripWalker::readRow(Int row, Bool isNeeded) const {
  size_t pieces = strip.countPieces(
      layout.reducesAcrossFirst ? strip.outputElements : strip.inputElements);
  // `getSource` moves a position in the padding to the nearest input, and loads
  // from there. If any axis is empty there is no such input, so nothing is
  // read.
  Bool hasInput = true;
  for (const Axis &axis : kernel.nest.axes)
    if (axis.mayHaveEmptyWindows())
      hasInput = hasInput & (axis.input > 0);
  isNeeded =
      isNeeded &
      (rows.hasBorder() ? isIndexBelow(b, row, select(hasInput, rows.input, 0))
                        : hasInput);

  Span identity = spans.fill({}, pieces);
  return choose(
      b, isNeeded, ValueRange(identity).getTypes(), [&](bool reads) -> Values {
        if (!reads)
          return identity;
        Span span = loader.loadRow(row);
        return layout.reducesAcrossFirst
                   ? spans.reduceAcross(span, kernel.nest.columns(), pieces)
                   : spans.fill(span, pieces);
      });
}

/// Reduces the rows of `phase` in the window of the output row `row`. Only the
/// last of them is read, and the others come from the history. `time` counts
/// the steps down the strip from 0, those of the warm-up included.
Span StripWalker::reducePhaseDown(Phase phase, Int row, Int time) {
  Int newest = rows.getStart(row + phase.getLag()) + phase.offset;
  // A phase with fewer taps starts later in the warm-up.
  int64_t firstStep = layout.warmUpRows - phase.getLag();
  Bool isNeeded = firstStep == 0 ? Bool(true) : time >= firstStep;
  return spans.slide(readRow(newest, isNeeded), phase,
                     [&](const Span &span, ArrayRef<int64_t> lags) {
                       return history.delay(span, lags, time);
                     });
}

/// Stores the output row `row`, whose reduced windows are `results`.
void StripWalker::finishRow(Int row, const Span &results) const {
  const Outputs &first = strip.first;
  Bool inside = kernel.countsTaps() && rows.hasBorder()
                    ? rows.getInterior(rows.getExtent()).contains(row)
                    : Bool(false);
  specialize(b, inside, [&](bool isInside) {
    for (int64_t i : llvm::seq(strip.vectors)) {
      int64_t skipped = i * first.columns;
      Outputs outputs = first;
      outputs.moveTo(row, first.position.back() + skipped);
      outputs.rowInside = isInside;
      bool isWhole = skipped + first.columns <= strip.leastColumns;
      if (kernel.schedule.isAlongColumns())
        outputs.activeLanes =
            (isWhole ? first.columns
                     : min(strip.columns - skipped, first.columns)) *
            first.channels;
      when(b,
           skipped < strip.leastColumns ? Bool(true) : strip.columns > skipped,
           [&] {
             ArrayRef<Value> pieces = ArrayRef(results).slice(
                 i * strip.piecesPerVector, strip.piecesPerVector);
             kernel.finish(outputs, {kernel.reducer.concatenate(pieces), {}});
           });
    }
  });
}

void StripWalker::emit() {
  int64_t warmUp = layout.warmUpRows;
  history.emitWalk(
      kernel.reducer, layout.historyVectors * layout.lanes,
      tile.rows.size() + warmUp, [&](Int time) {
        Int row = tile.rows.begin + time - warmUp;
        SmallVector<Span> parts;
        for (Phase phase : getPhases(rows))
          parts.push_back(reducePhaseDown(phase, row, time));

        when(b, warmUp == 0 ? Bool(true) : time >= warmUp, [&] {
          Span results = spans.combine(parts);
          if (!layout.reducesAcrossFirst)
            results =
                spans.reduceAcross(results, kernel.nest.columns(),
                                   strip.countPieces(strip.outputElements));
          finishRow(row,
                    spans.fill(results, strip.vectors * strip.piecesPerVector));
        });
      });
}

//===----------------------------------------------------------------------===//
// Cutting a tile into strips
//===----------------------------------------------------------------------===//

/// Visits the strip from the column `first` on. `inside` promises that it has
/// no tap to the left or to the right of the input.
using StripVisitor =
    function_ref<void(Int first, StripWidth width, bool inside)>;

/// With vectors along the channels, each column is loaded by itself and can be
/// clamped to the input. So one loop serves the borders and the interior.
static void forEachStripOfChannels(const Kernel &kernel, const Tile &tile,
                                   StripVisitor visit) {
  const Axis &axis = kernel.nest.columns();
  int64_t step =
      std::min(kernel.schedule.unroll, axis.output.constantOr(kMaxExtent));
  Interval interior = axis.getInterior(axis.getExtent());
  bool allAreWhole = (tile.columns.size() % step).is(0);
  forEach(kernel.b, tile.columns, step, [&](Int first) {
    Bool inside = (interior.begin <= first) &
                  (first + step <= min(interior.end, tile.columns.end));
    // If clamping alone handles the border, a second copy would gain nothing.
    if (allAreWhole && !axis.hasBorder())
      inside = true;
    else if (mayRepeatNearestTap(axis, kernel.reducer))
      inside = false;
    specialize(kernel.b, inside, [&](bool isInside) {
      Int columns =
          isInside || allAreWhole ? step : min(tile.columns.end - first, step);
      visit(first, {columns, step}, isInside);
    });
  });
}

/// Cuts columns whose bounds are dynamic into strips of a few widths, and takes
/// the narrowest that covers what is left. So a short row is a single strip,
/// and only the vectors at its ends need masks.
static void forEachMaskedStrip(const Kernel &kernel, const Tile &tile,
                               StripVisitor visit) {
  int64_t vectorColumns = kernel.schedule.getVectorColumns(kernel.nest);
  int64_t widest = kernel.schedule.unroll;
  SmallVector<int64_t> widths;
  for (int64_t vectors = widest; vectors > 1 || vectors == widest; vectors /= 2)
    widths.push_back(vectors * vectorColumns);
  // The narrowest leaves room in its vectors for the last window, and so saves
  // a load.
  const Axis &axis = kernel.nest.columns();
  int64_t trimmed =
      vectorColumns - toInteger((axis.getExtent() - 1) / axis.stride);
  if (int64_t narrowest = 2 * trimmed > vectorColumns ? trimmed : vectorColumns;
      narrowest < widths.back())
    widths.push_back(narrowest);
  widths.push_back(0);

  forEach(kernel.b, tile.columns, widths.front(), [&](Int first) {
    Int columns = min(tile.columns.end - first, widths.front());
    for (auto [most, narrower] : llvm::zip(widths, llvm::drop_begin(widths))) {
      StripWidth width{columns, llvm::divideCeilSigned(most, vectorColumns),
                       narrower + 1, most};
      when(kernel.b, Interval{narrower + 1, most + 1}.contains(columns),
           [&] { visit(first, width, /*inside=*/false); });
    }
  });
}

/// With vectors along the columns, the strips at the borders need masks, and so
/// get code of their own.
static void forEachStripOfColumns(const Kernel &kernel, const Tile &tile,
                                  StripVisitor visit) {
  const Axis &axis = kernel.nest.columns();
  int64_t unroll = kernel.schedule.unroll;
  int64_t vectorColumns = kernel.schedule.getVectorColumns(kernel.nest);
  int64_t stripColumns = vectorColumns * unroll;
  Interval interior = axis.getInterior(axis.getExtent());
  if (tile.columns.isConstant() && interior.isConstant())
    return forEachBlock(
        kernel.b, tile.columns, stripColumns, interior, /*mayOverlap=*/false,
        [&](Int first, Int count, bool inside) {
          visit(first, {count, toInteger(ceilDiv(count, vectorColumns))},
                inside);
        });

  if (kernel.inputs.front().hasMasks() &&
      areConstant({axis.padLow, axis.padHigh}))
    return forEachMaskedStrip(kernel, tile, visit);

  // The bounds are dynamic, and masks are slow. Full strips cover what they can
  // of the interior.
  Int begin = tile.columns.begin;
  Int end = tile.columns.end;
  Int head = clamp(interior.begin, begin, end) - begin;
  Int headEnd = begin + ceilDiv(head, vectorColumns) * vectorColumns;
  Int covered =
      max(min(interior.end, end) - headEnd, 0) / stripColumns * stripColumns;
  forEach(kernel.b, {headEnd, headEnd + covered}, stripColumns, [&](Int first) {
    visit(first, {stripColumns, unroll}, /*inside=*/true);
  });
  // One loop does the columns on both sides of those, by skipping over them.
  // Its strips are one vector wide, since the row may turn out to be short.
  forEach(kernel.b, {begin, end - covered}, vectorColumns, [&](Int column) {
    Int first = select(column < headEnd, column, column + covered);
    visit(first, {min(end - first, vectorColumns), /*vectors=*/1},
          /*inside=*/false);
  });
}

void emitRolling(const Kernel &kernel) {
  const Schedule &schedule = kernel.schedule;
  auto *forEachStrip = schedule.isAlongChannels() ? forEachStripOfChannels
                                                  : forEachStripOfColumns;
  RollingLayout layout(kernel.nest, schedule);
  Type stateType = kernel.reducer.getStateType();
  kernel.forEachTile([&](const Tile &tile) {
    std::optional<Buffer> rings;
    if (!layout.keepsHistoryInRegisters(kernel.target, stateType))
      rings.emplace(Buffer::allocate(kernel.b, kernel.target, stateType,
                                     layout.getScratchElements()));
    forEachStrip(kernel, tile, [&](Int first, StripWidth width, bool inside) {
      Outputs outputs = tile.getOrigin();
      outputs.position.back() = first;
      outputs.columns = schedule.getVectorColumns(kernel.nest);
      outputs.channels = schedule.getVectorChannels(kernel.nest);
      outputs.columnsInside = inside;
      kernel.forEachChannel(tile, outputs, [&](const Outputs &slice) {
        RollingStrip strip(kernel, slice, width);
        StripWalker(kernel, tile, rings, strip).emit();
      });
    });
  });
}

} // namespace mlir::pool::cpu
