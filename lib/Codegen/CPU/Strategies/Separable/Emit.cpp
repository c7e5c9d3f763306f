// The loop nest of the separable strategy, which Separable.h sketches.

#include "Codegen/CPU/Strategies/Separable/Separable.h"

#include "Codegen/CPU/Emit/Sweeps.h"
#include "Codegen/CPU/Strategies/Separable/Passes.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pool::cpu {
namespace {

/// A vector of columns or of channels: where it lies within an input row, and
/// where it goes within a scratch row.
struct InputVector {
  InputOffsets inputOffsets;
  Int scratchOffset;
  Interval activeLanes;
};

/// Emits one tile, for one vector of channels or for all of them.
class SeparableTile {
public:
  SeparableTile(const Kernel &kernel, const ScratchSets &sets, const Tile &tile,
                const Outputs &slice);
  void emit();

private:
  void fillMargins();
  void forEachInputVector(function_ref<void(InputVector)> visit);
  void reduceDown();
  void reduceDownInSweeps(Interval rows, const InputVector &source);
  void reduceDownRowByRow(const InputVector &source);
  Value loadTap(const Outputs &outputs, Int set, Int distance) const;
  /// Finishes each vector of outputs, whose reduced windows `reduce` gives.
  void finishRows(function_ref<Partial(const Outputs &)> reduce) const;
  /// Visits each vector of a row's outputs, whatever channel it starts at.
  void forEachFlatVector(Kernel::OutputsVisitor visit) const;
  void reduceAcrossDirectly(const AcrossPasses &passes) const;
  void reduceAcrossInPasses(const AcrossPasses &passes) const;
  /// The offset of a row within a set of scratch rows.
  Int getRowOffset(Int row) const { return (row - tile.rows.begin) * pitch; }

  const Kernel &kernel;
  IRBuilder &b;
  const Reducer &reducer;
  const Tile &tile;
  /// The tile's first outputs, in this vector of channels.
  const Outputs &slice;
  const int64_t lanes;
  /// The elements in a scratch column, and in a scratch row.
  const Int channels;
  Int pitch;
  const ScratchSets &sets;
  const Buffer &scratch;
  /// The windows across a scratch row. That holds the padding, so no window
  /// leaves it.
  AxisGeometry scratchAxis;
  /// The input column at the start of a scratch row, which is negative in the
  /// padding.
  Int origin;
  /// The columns of a scratch row that exist in the input.
  Interval inputColumns;
};

} // namespace

SeparableTile::SeparableTile(const Kernel &kernel, const ScratchSets &sets,
                             const Tile &tile, const Outputs &slice)
    : kernel(kernel), b(kernel.b), reducer(kernel.reducer), tile(tile),
      slice(slice), lanes(kernel.schedule.lanes),
      channels(kernel.schedule.isAlongColumns() ? kernel.nest.channels : lanes),
      sets(sets), scratch(sets.buffer) {
  const Axis &axis = kernel.nest.columns();
  Int columns = tile.columns.size();
  origin = axis.getStart(tile.columns.begin);
  Int last = tile.columns.end - 1;
  Int span = axis.bins
                 ? axis.getStart(last) + axis.getTapsInInput(last).end - origin
                 : axis.getSpan(columns);
  scratchAxis = {span, columns, getLeastWidth(axis), axis.stride,
                 axis.dilation};
  inputColumns = {origin, origin + span};
  if (axis.hasBorder()) {
    inputColumns.begin = clamp(Int(0), origin, origin + span);
    inputColumns.end = clamp(axis.input, inputColumns.begin, origin + span);
  }
  // Picking the outputs of a row may copy a few lanes past them.
  Int picked = usesAcrossPasses(kernel.nest, kernel.schedule)
                   ? (columns - 1) * channels + getColumnLanes(kernel.nest)
                   : 0;
  pitch = ceilDiv(max(span * channels, picked), lanes) * lanes;
}

/// Stores the identity in the columns of `tall` that are padding. Vectors along
/// the columns do not need this, since their masked loads give the identity.
void SeparableTile::fillMargins() {
  Value identity = reducer.getEmpty(lanes).value;
  for (Interval margin :
       {Interval{0, inputColumns.begin - origin},
        Interval{inputColumns.end - origin, scratchAxis.input}})
    forEach(b, margin, 1, [&](Int column) {
      forEach(b, tile.rows, 1, [&](Int row) {
        scratch.store(identity,
                      sets.tall + getRowOffset(row) + column * channels);
      });
    });
}

void SeparableTile::forEachInputVector(function_ref<void(InputVector)> visit) {
  if (kernel.schedule.isAlongChannels()) {
    forEach(b, inputColumns, 1, [&](Int column) {
      visit({column * kernel.nest.columns().inputStrides +
                 kernel.inputs.getLaneOffsets(slice.channel),
             (column - origin) * channels,
             {0, slice.activeLanes}});
    });
    return;
  }
  // The vectors are aligned in the scratch rows and not in the input, since a
  // store that straddles two cache lines is slower than such a load.
  Interval present{(inputColumns.begin - origin) * channels,
                   (inputColumns.end - origin) * channels};
  auto visitAt = [&](Int first, Int, bool isWhole) {
    visit({kernel.inputs.getLaneOffsets(origin * channels + first), first,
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

/// Fills the rows `rows` of `tall`, whose windows must all share an input row.
void SeparableTile::reduceDownInSweeps(Interval rows,
                                       const InputVector &source) {
  const Axis &axis = kernel.nest.rows();
  auto addRow = [&](Accumulator &accumulator, Int row) {
    addInputPlanes(accumulator, kernel, tile,
                   row * axis.inputStrides + source.inputOffsets,
                   source.activeLanes);
  };
  Sweeps down{reducer, axis, lanes, addRow};
  Accumulator shared(reducer, lanes);
  down.addInputs(shared, down.getShared(rows), axis.window);
  auto place = [&](Int row) {
    return sets.tall + getRowOffset(row) + source.scratchOffset;
  };
  down.run(rows, shared.get(), scratch, place,
           [&](Int row, Value window) { scratch.store(window, place(row)); });
}

/// Fills each row of `tall` from all the taps of its own window.
void SeparableTile::reduceDownRowByRow(const InputVector &source) {
  SmallVector<Axis, 4> axes(kernel.nest.allButColumns());
  chooseUnrolledAxes(axes);
  // With a dynamic dilation, finding the taps at a border takes divisions.
  bool separateInterior = !handlesBordersCheaply(axes, reducer) ||
                          !axes.back().dilation.getConstant();
  kernel.forEachRow(tile, slice, separateInterior, [&](const Outputs &row) {
    Accumulator accumulator(reducer, lanes);
    visitWindow(accumulator, axes, row.getRowPosition(), row.rowInside, {},
                [&](Accumulator &inner, const Tap &tap) {
                  addInputVector(inner, kernel,
                                 tap.offsets + source.inputOffsets,
                                 source.activeLanes);
                });
    scratch.store(accumulator.get().value,
                  sets.tall + getRowOffset(row.getRowPosition().back()) +
                      source.scratchOffset);
  });
}

void SeparableTile::reduceDown() {
  Int group = getSweptRows(kernel.nest.rows());
  specialize(b, group > 1, [&](bool shares) {
    if (!shares)
      return forEachInputVector(
          [&](const InputVector &source) { reduceDownRowByRow(source); });
    forEach(b, tile.rows, group, [&](Int first) {
      forEachInputVector([&](const InputVector &source) {
        reduceDownInSweeps({first, min(first + group, tile.rows.end)}, source);
      });
    });
  });
}

/// Loads the tap `distance` columns from the start of each window of `outputs`,
/// from the set of scratch rows at the offset `set`.
Value SeparableTile::loadTap(const Outputs &outputs, Int set,
                             Int distance) const {
  Int row = set + getRowOffset(outputs.getRowPosition().back());
  Int start =
      scratchAxis.getStart(outputs.position.back() - tile.columns.begin);
  if (outputs.columns == 1)
    return scratch.load(row + (start + distance) * channels, lanes);
  // `loadColumns` aligns a load to the stride so that taps can share it. Taps
  // in a loop cannot, so a dynamic distance is added to the start instead.
  Int skipped = distance.getConstant() ? 0 : std::exchange(distance, 0);
  return loadColumns(b, scratch, row, scratchAxis,
                     {start + skipped, distance, outputs.columns,
                      outputs.channels, /*inside=*/true});
}

void SeparableTile::forEachFlatVector(Kernel::OutputsVisitor visit) const {
  const Axis &axis = kernel.nest.columns();
  Interval interior = axis.getInterior(axis.getExtent());
  Int elements = tile.columns.size() * channels;
  // With this factor, a shift divides any lane's number by the channels.
  constexpr int64_t kScale = 1 << 16;
  Int reciprocal = ceilDiv(kScale, max(channels, 1));
  forEach(b, {0, elements}, lanes, [&](Int first) {
    Outputs outputs = slice;
    outputs.columns = lanes;
    outputs.channel = first;
    outputs.activeLanes = min(elements - first, lanes);
    Int column = tile.columns.begin + first / channels;
    Int numbers =
        first % channels +
        createIndexVector(b, lanes, [](int64_t lane) { return lane; });
    outputs.laneColumns = column + numbers * reciprocal / kScale;
    Int last = tile.columns.begin + (first + lanes - 1) / channels;
    Bool inside = kernel.countsTaps() && axis.hasBorder()
                      ? (interior.begin <= column) & (last < interior.end)
                      : false;
    specialize(b, inside, [&](bool isInside) {
      outputs.columnsInside = isInside;
      visit(outputs);
    });
  });
}

/// The loop over the rows is the inner one, so that the masks and divisors of a
/// column are computed once.
void SeparableTile::finishRows(
    function_ref<Partial(const Outputs &)> reduce) const {
  auto finishColumn = [&](Outputs outputs) {
    if (kernel.schedule.isAlongChannels())
      outputs.activeLanes = slice.activeLanes;
    if (sets.binWidths) {
      Int offset = (outputs.position.back() - tile.columns.begin) * channels +
                   outputs.channel;
      // Idle lanes must not divide by 0.
      Value ones = createIntSplat(b, VectorType::get(lanes, b.getI32Type()), 1);
      Value widths =
          sets.binWidths->loadOr(offset, {0, outputs.activeLanes}, ones);
      outputs.binWidths =
          Int(b,
              arith::IndexCastOp::create(
                  b, VectorType::get(lanes, b.getIndexType()), widths),
              broadcast);
    }
    kernel.forEachRow(
        tile, outputs, /*separateInterior=*/kernel.countsTaps(),
        [&](const Outputs &vector) { kernel.finish(vector, reduce(vector)); });
  };
  if (channels.getConstant())
    kernel.forEachColumn(tile, slice, ColumnReads::PaddedScratch, finishColumn);
  else
    forEachFlatVector(finishColumn);
}

void SeparableTile::reduceAcrossDirectly(const AcrossPasses &passes) const {
  Int run = getRunLength(scratchAxis.window, scratchAxis.stride);
  passes.reduceRuns(run);
  finishRows([&](const Outputs &outputs) {
    Accumulator accumulator(reducer, lanes);
    passes.addWindow(accumulator, run, [&](Int set, Int distance) {
      return loadTap(outputs, set, distance);
    });
    return accumulator.get();
  });
}

void SeparableTile::reduceAcrossInPasses(const AcrossPasses &passes) const {
  Int results = passes.reduceAndPick(tile.columns);
  finishRows([&](const Outputs &outputs) -> Partial {
    Int inRow = (outputs.position.back() - tile.columns.begin) * channels +
                outputs.channel;
    return {scratch.load(
                results + getRowOffset(outputs.getRowPosition().back()) + inRow,
                lanes),
            {}};
  });
}

void SeparableTile::emit() {
  if (kernel.schedule.isAlongChannels())
    fillMargins();
  reduceDown();
  AcrossPasses passes{kernel,   sets,  scratchAxis,
                      channels, pitch, tile.rows.size()};
  if (usesAcrossPasses(kernel.nest, kernel.schedule))
    reduceAcrossInPasses(passes);
  else
    reduceAcrossDirectly(passes);
}

void emitSeparable(const Kernel &kernel) {
  SeparableScratch rows(kernel.op, kernel.nest, kernel.schedule);
  auto emitTile = [&](Tile tile) {
    ScratchSets sets(kernel, rows);
    Interval all = tile.rows;
    auto emitRows = [&](Interval some) {
      tile.rows = some;
      kernel.forEachChannel(tile, tile.getOrigin(), [&](const Outputs &slice) {
        SeparableTile(kernel, sets, tile, slice).emit();
      });
    };
    if (rows.rowsAtOnce.getConstant())
      return emitRows(all);
    forEach(kernel.b, all, rows.rowsAtOnce, [&](Int first) {
      emitRows({first, min(first + rows.rowsAtOnce, all.end)});
    });
  };
  kernel.forEachTile(emitTile, rows.tileColumns);
}

} // namespace mlir::pool::cpu
