// What the loop nests of all strategies share: the loops over tiles, rows,
// columns and channels, and what happens to a window once its taps are reduced.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_KERNEL_H
#define POOL_LIB_CODEGEN_CPU_EMIT_KERNEL_H

#include "Codegen/CPU/Emit/Inputs.h"
#include "Codegen/CPU/Emit/Sink.h"
#include "Codegen/CPU/Emit/Taps.h"
#include "Codegen/CPU/Schedule/Schedule.h"
#include "Codegen/CPU/Strategy.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool::cpu {

/// One vector of outputs: some channels of some neighbouring columns.
struct Outputs {
  /// The position of the first lane on each axis of the nest.
  Extents position;
  /// The channel of the first lane.
  Int channel = 0;
  /// The columns in the vector, and the channels that it holds of each.
  int64_t columns = 1;
  int64_t channels = 1;
  /// The number of leading lanes that hold an output. The others are idle.
  Int activeLanes = 1;
  /// Whether the windows are known to stay inside the input on the columns, on
  /// the rows, and on all outer axes. The code for such windows needs no masks.
  bool columnsInside = false;
  bool rowInside = false;
  bool outerInside = false;
  /// The column of each lane, where that is not simply its number over
  /// `channels`.
  std::optional<Int> laneColumns = std::nullopt;
  /// The width of each lane's bin, if the strategy has it at hand.
  std::optional<Int> binWidths = std::nullopt;

  int64_t getLanes() const { return columns * channels; }
  /// The position on all axes but the columns.
  ArrayRef<Int> getRowPosition() const {
    return ArrayRef(position).drop_back();
  }
  void moveTo(Int row, Int column) {
    position[position.size() - 2] = row;
    position.back() = column;
  }
};

/// A unit of work: a box of outputs at one position on the outer axes.
struct Tile {
  Extents outer;
  Interval rows, columns, channels;

  /// The outputs at the tile's first row and column, from which loops start.
  Outputs getOrigin() const {
    Outputs origin;
    origin.position = outer;
    origin.position.append({rows.begin, columns.begin});
    return origin;
  }
};

/// What a strategy loads for a vector of columns, which decides the columns for
/// which it needs no masks.
enum class ColumnReads {
  /// Only the taps of the windows.
  Taps,
  /// Whole strides of the input, as `loadColumns` does. Those may reach past
  /// the last tap.
  WholeStrides,
  /// Scratch memory that already holds the padding.
  PaddedScratch
};

/// One `pool.reduce_window` that is being emitted with one schedule.
class Kernel {
public:
  Kernel(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
         const Nest &nest, const Schedule &schedule);

  using OutputsVisitor = function_ref<void(const Outputs &)>;

  /// Visits the tiles of the schedule, which may run on different threads. With
  /// `columns`, they have that width instead.
  void forEachTile(function_ref<void(const Tile &)> visit,
                   std::optional<Int> columns = std::nullopt) const;

  /// Visits `outputs` at each row of `tile`. With `separateInterior`, the rows
  /// whose windows stay inside the input get code of their own.
  void forEachRow(const Tile &tile, Outputs outputs, bool separateInterior,
                  OutputsVisitor visit) const;

  /// Visits `row` at each vector of columns of `tile`. The vectors whose
  /// `reads` stay inside the input get code of their own.
  void forEachColumn(const Tile &tile, Outputs row, ColumnReads reads,
                     OutputsVisitor visit) const;

  /// Visits `column` at each vector of channels of `tile`. A vector along the
  /// columns holds all channels, and is visited once.
  void forEachChannel(const Tile &tile, Outputs column,
                      OutputsVisitor visit) const;

  /// Loads the `active` lanes of the inputs at `offsets`, and turns them into
  /// states of the reducer. The other lanes hold the identity if `masks` is
  /// set, and arbitrary values otherwise.
  Value loadTaps(const InputOffsets &offsets, int64_t lanes, Interval active,
                 bool masks) const;

  /// Prefetches the inputs for a later load than that of `lanes` elements at
  /// `offsets`, if the kernel prefetches at all.
  void prefetchInputs(const InputOffsets &offsets, int64_t lanes) const;

  /// Whether the epilogue needs the number of taps in the input, which is a
  /// constant only for windows inside the input.
  bool countsTaps() const;

  /// Turns the reduced windows `partial` into outputs and stores them. That
  /// applies the pad value, the old output with `accumulate`, and the epilogue.
  void finish(Outputs outputs, Partial partial) const;

  IRBuilder &b;
  const CpuTarget &target;
  mutable ReduceWindowOp op;
  /// This is not const, so that a strategy can specialize its loop nest. The
  /// direct one copies the `Kernel` and sets a constant column stride here, to
  /// emit code for that stride under the same schedule.
  Nest nest;
  const Schedule &schedule;
  const Reducer reducer;
  const Inputs inputs;
  /// Whether to prefetch, because the buffers may not fit in the L2 cache.
  const bool prefetches;

private:
  /// How many elements ahead of an access to prefetch in `buffer`. Returns
  /// nothing if the kernel does not prefetch.
  std::optional<Int> getLookahead(StrideOf strideOf,
                                  const Buffer &buffer) const;
  /// The offset of the first lane in the buffer whose strides `stride` selects.
  Int getOffset(const Outputs &outputs, Int Axis::*stride) const;
  /// The position of each lane on the axis numbered `axis` of the nest.
  Int getLanePosition(const Outputs &outputs, size_t axis) const;
  /// The position of each lane on dimension `dim` of the op.
  Int getPosition(const Outputs &outputs, int64_t dim) const;
  /// Stores the indices of the winning taps, which `found` counts from the
  /// start of each window, or as they were packed.
  void storeIndices(const Outputs &outputs, Value found) const;
  bool mayHaveEmptyWindows() const;
  /// Whether computing an output twice does no harm, so that a last vector may
  /// overlap the one before it and need no mask.
  bool mayRepeatOutputs() const;

  const Sink output;
  std::optional<Sink> indices;
};

/// `Strategy::getPrefetchDistance` for a loop nest that walks down the rows of
/// a strip, and then takes the next vector of channels.
Int getPrefetchDistanceDownRows(const Kernel &kernel, StrideOf strideOf,
                                int64_t elements);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_KERNEL_H
