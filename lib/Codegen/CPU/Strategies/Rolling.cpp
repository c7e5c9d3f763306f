// The rolling strategy walks down a strip of columns, and loads each input
// once:
//
//   for each strip of `unroll` vectors:
//     for row:
//       load the strip's span of the input rows that are new to this window
//       reduce across it, with shuffles
//       reduce down, with partial results kept from earlier rows
//       finish and store
//
// Both reductions double the length of a run of taps with each step. Nothing is
// ever subtracted, so an output depends on its own window alone.

#include "Codegen/CPU/Emit/Kernel.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Codegen/CPU/Schedule/Scratch.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool {
namespace {

/// A place in the input, and whether a tap there counts.
struct Source {
  Int offset;
  Bool valid;
};

class RollingStrip {
public:
  /// `strip` is the first vector of the `columns` outputs in a row.
  RollingStrip(const Kernel &kernel, const Tile &tile, const Buffer &history,
               const Outputs &strip, Int columns, int64_t vectors);
  void emit();

private:
  int64_t countPieces(int64_t count) const {
    return llvm::divideCeilSigned(count, lanes);
  }
  Source getSource(const Axis &along, Int position, bool inside) const;
  Value loadPiece(Int row, int64_t number) const;
  Span loadRow(Int row) const;
  Span readRow(Int row, Bool isNeeded) const;
  SmallVector<Span, 3> delay(const Span &span, ArrayRef<int64_t> lags,
                             Int time);
  void finishRow(Int row, const Span &results) const;

  const Kernel &kernel;
  IRBuilder &b;
  const Tile &tile;
  /// The partial results of earlier rows.
  const Buffer &history;
  const Outputs &strip;
  const Axis &rows;
  const Axis &axis;
  const Int columns;
  const int64_t vectors;
  /// The lanes in a piece of a span, and the pieces in a vector of outputs.
  const int64_t lanes;
  const int64_t piecesPerVector;
  const SpanReducer spans;
  const RollingState state;
  /// Whether the history fits in registers.
  const bool inRegisters;
  /// The lanes in a row of the strip's outputs, and of its inputs, at most.
  const int64_t outputLanes;
  const int64_t inputLanes;
  /// The taps of the outer axes.
  SmallVector<Source> planes;
  /// The elements of `history` that are given out.
  int64_t historyUsed = 0;
};

} // namespace

/// Spans are cut into registers, even within a column: LLVM takes vectors of
/// other sizes through a loop as scalars.
static int64_t getPieceLanes(const Kernel &kernel) {
  int64_t native = kernel.target.getLanes(kernel.reducer.getStateType());
  return kernel.schedule.along == LaneAxis::Columns &&
                 kernel.schedule.lanes % native == 0
             ? native
             : kernel.schedule.lanes;
}

RollingStrip::RollingStrip(const Kernel &kernel, const Tile &tile,
                           const Buffer &history, const Outputs &strip,
                           Int columns, int64_t vectors)
    : kernel(kernel), b(kernel.b), tile(tile), history(history), strip(strip),
      rows(kernel.nest.rows()), axis(kernel.nest.columns()), columns(columns),
      vectors(vectors), lanes(getPieceLanes(kernel)),
      piecesPerVector(strip.getLanes() / lanes),
      spans(kernel.reducer, lanes, strip.channels),
      state(kernel.nest, kernel.schedule),
      inRegisters(
          state.fitsInRegisters(kernel.target, kernel.reducer.getStateType())),
      outputLanes(columns.constantOr(vectors * strip.columns) * strip.channels),
      inputLanes(*axis.getSpan(outputLanes / strip.channels).getConstant() *
                 strip.channels),
      planes{{strip.channel, true}} {
  for (auto [outer, position] :
       llvm::zip_equal(kernel.nest.outerAxes(), tile.outer)) {
    SmallVector<Source> taps;
    for (Source plane : planes)
      for (int64_t tap : llvm::seq(*outer.window.getConstant())) {
        Source source =
            getSource(outer, outer.getStart(position) + tap * outer.dilation,
                      !outer.hasBorder());
        taps.push_back(
            {plane.offset + source.offset, plane.valid & source.valid});
      }
    planes = taps;
  }
}

/// A position outside the input is moved inside, so that it can be read.
Source RollingStrip::getSource(const Axis &along, Int position,
                               bool inside) const {
  if (inside)
    return {position * along.inputStride, true};
  Bool valid = Interval{0, along.input}.contains(position);
  if (!valid.getConstant() && mayRepeatNearestTap(along, kernel.reducer))
    valid = true;
  return {clamp(position, 0, along.input - 1) * along.inputStride, valid};
}

/// Loads the piece `number` of the span, and reduces the outer axes.
Value RollingStrip::loadPiece(Int row, int64_t number) const {
  Int start = axis.getStart(strip.position.back());
  Source column{start * strip.channels + number * lanes, true};
  Interval active{0, strip.activeLanes};
  bool masks = false;
  if (kernel.schedule.along == LaneAxis::Channels) {
    column = getSource(axis, start + number, strip.columnsInside);
  } else if (strip.columnsInside) {
    active.end = inputLanes - number * lanes;
  } else {
    active = {axis.padLow.is(0) ? 0 : 0 - column.offset,
              axis.input * strip.channels - column.offset};
    column.valid =
        !(active.end <= 0).isTrue() && !(active.begin >= lanes).isTrue();
    masks = axis.hasBorder();
  }
  if (column.valid.isFalse())
    return {};
  Accumulator accumulator(kernel.reducer, lanes);
  for (Source plane : planes) {
    Int offset = plane.offset + row * rows.inputStride + column.offset;
    accumulator.add(kernel.loadTaps(offset, lanes, active, masks), 0,
                    plane.valid & column.valid);
  }
  if (std::optional<Int> ahead =
          kernel.getLookahead(&Axis::inputStride, kernel.input))
    kernel.input.prefetch(planes.back().offset + row * rows.inputStride +
                              column.offset + *ahead,
                          lanes, /*forWriting=*/false);
  return accumulator.get().value;
}

Span RollingStrip::loadRow(Int row) const {
  Span span;
  for (int64_t i : llvm::seq(countPieces(inputLanes)))
    span.push_back(loadPiece(row, i));
  return span;
}

/// What input row `row` adds to the reduction down.
Span RollingStrip::readRow(Int row, Bool isNeeded) const {
  bool acrossFirst = state.reducesAcrossFirst;
  size_t size = countPieces(acrossFirst ? outputLanes : inputLanes);
  if (rows.hasBorder())
    isNeeded = isNeeded & Interval{0, rows.input}.contains(row);
  for (const Axis &other : kernel.nest.axes)
    isNeeded = isNeeded & (other.input > 0);
  Span nothing = spans.fill({}, size);
  return choose(b, isNeeded, ValueRange(nothing).getTypes(),
                [&](bool reads) -> Values {
                  if (!reads)
                    return nothing;
                  Span span = loadRow(row);
                  return acrossFirst ? spans.reduceAcross(span, axis, size)
                                     : spans.fill(span, size);
                });
}

/// What `span` was each of `lags` rows before `time`.
SmallVector<Span, 3> RollingStrip::delay(const Span &span,
                                         ArrayRef<int64_t> lags, Int time) {
  int64_t depth = lags.back();

  int64_t slots =
      inRegisters ? depth : static_cast<int64_t>(llvm::PowerOf2Ceil(depth));
  auto pitch = static_cast<int64_t>(span.size()) * lanes;
  int64_t start = std::exchange(historyUsed, historyUsed + slots * pitch);
  auto read = [&](Int slot) {
    Span old;
    for (int64_t i = 0; i < pitch; i += lanes)
      old.push_back(history.load(start + slot * pitch + i, lanes));
    return old;
  };
  auto write = [&](Int slot, const Span &values) {
    for (auto [i, vector] : llvm::enumerate(values))
      history.store(vector,
                    start + slot * pitch + static_cast<int64_t>(i) * lanes);
  };

  // LLVM turns constant slots into registers. Otherwise they form a ring.
  auto delayed = llvm::map_to_vector<3>(lags, [&](int64_t lag) {
    return read(inRegisters ? Int(lag - 1) : (time + slots - lag) % slots);
  });
  for (int64_t slot = slots - 1; inRegisters && slot > 0; --slot)
    write(slot, read(slot - 1));
  write(inRegisters ? Int(0) : time % slots, span);
  return delayed;
}

void RollingStrip::finishRow(Int row, const Span &results) const {
  Bool inside = kernel.countsTaps() && rows.hasBorder()
                    ? rows.getInterior(rows.getExtent()).contains(row)
                    : Bool(false);
  specialize(b, inside, [&](bool isInside) {
    for (int64_t i : llvm::seq(vectors)) {
      int64_t first = i * strip.columns;
      Outputs outputs = strip;
      outputs.position.end()[-2] = row;
      outputs.position.back() = strip.position.back() + first;
      outputs.rowInside = isInside;
      if (kernel.schedule.along == LaneAxis::Columns)
        outputs.activeLanes =
            min(columns - first, strip.columns) * strip.channels;
      when(b, Bool(i == 0) | (columns > first), [&] {
        auto pieces =
            ArrayRef(results).slice(i * piecesPerVector, piecesPerVector);
        kernel.finish(outputs, {kernel.reducer.concatenate(pieces), {}});
      });
    }
  });
}

void RollingStrip::emit() {
  SmallVector<Phase> phases = getPhases(rows);
  // The first steps only fill the history.
  int64_t warmUp = phases.front().getLag();
  // Otherwise the registers would seem to be in use from the strip before.
  if (inRegisters)
    for (int64_t i : llvm::seq(state.history * piecesPerVector))
      history.store(kernel.reducer.getEmpty(lanes).value, i * lanes);
  forEach(b, {0, tile.rows.size() + warmUp}, 1, [&](Int time) {
    Int row = tile.rows.begin + time - warmUp;
    SmallVector<Span> parts;
    for (Phase phase : phases) {
      Int newest = rows.getStart(row + phase.getLag()) + phase.offset;
      Bool isNeeded =
          Bool(phase.getLag() == warmUp) | (time >= warmUp - phase.getLag());
      parts.push_back(
          spans.slide(readRow(newest, isNeeded), phase,
                      [&](const Span &span, ArrayRef<int64_t> lags) {
                        return delay(span, lags, time);
                      }));
    }
    when(b, Bool(warmUp == 0) | (time >= warmUp), [&] {
      Span results = spans.combine(parts);
      if (!state.reducesAcrossFirst)
        results = spans.reduceAcross(results, axis, countPieces(outputLanes));
      finishRow(row, spans.fill(results, vectors * piecesPerVector));
    });
  });
}

/// The `columns` outputs from `first` on, in `vectors` vectors. `inside`
/// promises that their windows stay inside the input.
using StripVisitor =
    function_ref<void(Int first, Int columns, int64_t vectors, bool inside)>;

/// Any strip can clamp its columns, so one loop serves all.
static void forEachStripOfChannels(const Kernel &kernel, const Tile &tile,
                                   StripVisitor visit) {
  const Axis &axis = kernel.nest.columns();
  int64_t step =
      std::min(kernel.schedule.unroll, axis.output.constantOr(kMaxExtent));
  Interval interior = axis.getInterior(axis.getExtent());
  bool isEven = (tile.columns.size() % step).is(0);
  forEach(kernel.b, tile.columns, step, [&](Int first) {
    Bool inside = (interior.begin <= first) &
                  (first + step <= min(interior.end, tile.columns.end));
    if (isEven && !axis.hasBorder())
      inside = true;
    else if (mayRepeatNearestTap(axis, kernel.reducer))
      inside = false;
    specialize(kernel.b, inside, [&](bool isInside) {
      visit(first,
            isInside || isEven ? step : min(tile.columns.end - first, step),
            step, isInside);
    });
  });
}

static void forEachStripOfColumns(const Kernel &kernel, const Tile &tile,
                                  StripVisitor visit) {
  const Axis &axis = kernel.nest.columns();
  int64_t unit = kernel.schedule.getVectorColumns(kernel.nest);
  int64_t step = unit * kernel.schedule.unroll;
  Interval interior = axis.getInterior(axis.getExtent());
  if (tile.columns.isConstant() && interior.isConstant())
    return forEachBlock(
        kernel.b, tile.columns, step, interior, /*mayOverlap=*/false,
        [&](Int first, Int count, bool inside) {
          visit(first, count, *ceilDiv(count, unit).getConstant(), inside);
        });

  // The row may turn out to be short, so masked strips are one vector wide.
  Int begin = tile.columns.begin;
  Int end = tile.columns.end;
  Int headEnd =
      begin + ceilDiv(clamp(interior.begin, begin, end) - begin, unit) * unit;
  Int wide = max(min(interior.end, end) - headEnd, 0) / step * step;
  forEach(kernel.b, {headEnd, headEnd + wide}, step,
          [&](Int first) { visit(first, step, kernel.schedule.unroll, true); });
  forEach(kernel.b, {begin, end - wide}, unit, [&](Int number) {
    Int first = select(number < headEnd, number, number + wide);
    visit(first, min(end - first, unit), 1, false);
  });
}

void emitRolling(const Kernel &kernel) {
  const Schedule &schedule = kernel.schedule;
  auto *forEachStrip = schedule.along == LaneAxis::Channels
                           ? forEachStripOfChannels
                           : forEachStripOfColumns;
  kernel.forEachTile([&](const Tile &tile) {
    Buffer history =
        Buffer::allocate(kernel.b, kernel.target, kernel.reducer.getStateType(),
                         RollingState(kernel.nest, schedule).getElements());
    forEachStrip(
        kernel, tile,
        [&](Int first, Int columns, int64_t vectors, bool inside) {
          Outputs outputs = tile.getOrigin();
          outputs.position.back() = first;
          outputs.columns = schedule.getVectorColumns(kernel.nest);
          outputs.channels = schedule.getVectorChannels(kernel.nest);
          outputs.columnsInside = inside;
          kernel.forEachChannel(tile, outputs, [&](const Outputs &strip) {
            RollingStrip(kernel, tile, history, strip, columns, vectors).emit();
          });
        });
  });
}

} // namespace mlir::pool
