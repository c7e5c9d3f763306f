// The blocked strategy takes the same time for a window of any size. Its
// vectors hold channels:
//
//   for each block of rows:
//     for input column:                     // down
//       reduce the rows that the block's windows share, from `history`
//       sweep, which gives rows[row][column] for the whole block
//       put what the sweep read below the shared rows in `history`
//     for row, for each block of columns:   // across
//       reduce the columns that the block's windows share, from `rows`
//       sweep, finish and store
//
// So it reads each input twice. Nothing is ever subtracted, and an output
// depends on its own window alone.

#include "Codegen/CPU/Emit/HeapScratch.h"
#include "Codegen/CPU/Emit/Sweeps.h"

namespace mlir::pool {
namespace {

/// Emits one tile, for one vector of channels.
class BlockedTile {
public:
  BlockedTile(const Kernel &kernel, const BlockedScratch &layout,
              const Buffer &scratch, const Tile &tile, const Outputs &slice);
  void emit() const;

private:
  void forEachInputColumn(function_ref<void(Int, const Sweeps &)> visit) const;
  void fillHistory() const;
  void reduceDown(Interval block) const;
  void reduceAcross(Int row, Int scratchRow) const;

  /// The scratch memory has the rows of a block, one for the sweeps across, and
  /// then the history, a ring.
  Int getPlace(Int scratchRow, Int column) const {
    return scratchRow * layout.pitch + (column - inputColumns.begin) * lanes;
  }
  Int getHistoryPlace(Int slot, Int column) const {
    return getPlace(layout.blockRows + 1 + slot, column);
  }

  const Kernel &kernel;
  IRBuilder &b;
  const BlockedScratch &layout;
  const Buffer &scratch;
  const Tile &tile;
  const Outputs &slice;
  const int64_t lanes;
  /// The input rows that one row of the history reduces.
  const Int blockInputs;
  Interval inputColumns;
};

} // namespace

BlockedTile::BlockedTile(const Kernel &kernel, const BlockedScratch &layout,
                         const Buffer &scratch, const Tile &tile,
                         const Outputs &slice)
    : kernel(kernel), b(kernel.b), layout(layout), scratch(scratch), tile(tile),
      slice(slice), lanes(kernel.schedule.lanes),
      blockInputs(layout.blockRows * kernel.nest.rows().stride) {
  const Axis &axis = kernel.nest.columns();
  inputColumns = {
      max(axis.getStart(tile.columns.begin), 0),
      min(axis.getStart(tile.columns.end - 1) + axis.window, axis.input)};
}

void BlockedTile::forEachInputColumn(
    function_ref<void(Int, const Sweeps &)> visit) const {
  const Nest &nest = kernel.nest;
  forEach(b, inputColumns, 1, [&](Int column) {
    auto addRow = [&](Accumulator &accumulator, Int row) {
      addPlanes(accumulator, kernel, tile,
                row * nest.rows().inputStride +
                    column * nest.columns().inputStride + slice.channel,
                {0, slice.activeLanes});
    };
    visit(column, {kernel.reducer, nest.rows(), lanes, addRow});
  });
}

/// The history ends where the first window of a block does.
void BlockedTile::fillHistory() const {
  forEach(b, {0, layout.historyRows}, 1, [&](Int slot) {
    forEachInputColumn([&](Int column, const Sweeps &down) {
      Int first = down.getEnd(tile.rows.begin) -
                  (layout.historyRows - slot) * blockInputs;
      Accumulator accumulator(kernel.reducer, lanes);
      down.addInputs(accumulator, {first, first + blockInputs}, blockInputs);
      scratch.store(accumulator.get().value, getHistoryPlace(slot, column));
    });
  });
}

void BlockedTile::reduceDown(Interval block) const {
  Int oldest = (block.begin - tile.rows.begin) / layout.blockRows %
               max(layout.historyRows, 1);
  forEachInputColumn([&](Int column, const Sweeps &down) {
    Accumulator shared(kernel.reducer, lanes);
    Interval rows = down.getShared(block);
    down.addInputs(shared,
                   {rows.begin, rows.end - layout.historyRows * blockInputs},
                   down.axis.window);
    visitRange(shared, {0, layout.historyRows}, layout.historyRows,
               /*unroll=*/false, [&](Accumulator &inner, Int slot) {
                 inner.add(scratch.load(getHistoryPlace(slot, column), lanes));
               });

    auto place = [&](Int row) { return getPlace(row - block.begin, column); };
    Partial below = down.run(
        block, shared.get(), scratch, place,
        [&](Int row, Value window) { scratch.store(window, place(row)); });
    when(b, (layout.historyRows > 0) & (block.end < tile.rows.end), [&] {
      scratch.store(down.extend(below, down.getEnd(block.end - 1)).value,
                    getHistoryPlace(oldest, column));
    });
  });
}

void BlockedTile::reduceAcross(Int row, Int scratchRow) const {
  const Axis &axis = kernel.nest.columns();
  auto addColumn = [&](Accumulator &accumulator, Int column) {
    accumulator.add(scratch.load(getPlace(scratchRow, column), lanes));
  };
  Sweeps across{kernel.reducer, axis, lanes, addColumn};
  Int blockColumns = ceilDiv(axis.window, axis.stride);
  forEach(b, tile.columns, blockColumns, [&](Int first) {
    Interval block{first, min(first + blockColumns, tile.columns.end)};
    Accumulator shared(kernel.reducer, lanes);
    across.addInputs(shared, across.getShared(block), axis.window);
    across.run(
        block, shared.get(), scratch,
        [&](Int column) {
          return layout.blockRows * layout.pitch + (column - first) * lanes;
        },
        [&](Int column, Value window) {
          Outputs outputs = slice;
          outputs.position.end()[-2] = row;
          outputs.position.back() = column;
          kernel.finish(outputs, {window, {}});
        });
  });
}

void BlockedTile::emit() const {
  fillHistory();
  forEach(b, tile.rows, layout.blockRows, [&](Int first) {
    Interval block{first, min(first + layout.blockRows, tile.rows.end)};
    reduceDown(block);
    forEach(b, block, 1, [&](Int row) { reduceAcross(row, row - first); });
  });
}

void emitBlocked(const Kernel &kernel, const BlockedScratch &layout) {
  IRBuilder &b = kernel.b;
  HeapScratch heap(b, kernel.target);
  kernel.forEachTile([&](const Tile &tile) {
    heap.use(kernel.reducer.getStateType(), layout.getElements(),
             [&](const Buffer &scratch) {
               kernel.forEachChannel(
                   tile, tile.getOrigin(), [&](const Outputs &slice) {
                     BlockedTile(kernel, layout, scratch, tile, slice).emit();
                   });
             });
  });
  heap.checkAllSucceeded();
}

} // namespace mlir::pool
