// What all strategies share: the loops over the output, and what happens to a
// window once its taps are reduced.

#ifndef POOL_LIB_CONVERSION_POOLTOVECTOR_KERNEL_H
#define POOL_LIB_CONVERSION_POOLTOVECTOR_KERNEL_H

#include "Conversion/PoolToVector/Schedule.h"
#include "Conversion/PoolToVector/Taps.h"
#include "Support/Loops.h"

namespace mlir::pool {

/// A unit of work: a box of outputs at one position on the outer axes.
struct Tile {
  Extents outer;
  Interval rows, columns, channels;
};

/// One vector of outputs: some channels of some neighbouring columns.
struct Outputs {
  /// The first lane's position on each axis, and its channel.
  Extents position;
  Int channel = 0;
  int64_t columns = 1;
  int64_t channels = 1;
  /// The leading lanes that hold an output.
  Int activeLanes = 1;
  /// Whether the windows stay inside the input on the columns, and on the rest.
  bool columnsInside = false;
  bool rowInside = false;

  int64_t getLanes() const { return columns * channels; }
  ArrayRef<Int> getRowPosition() const {
    return ArrayRef(position).drop_back();
  }
};

class Kernel {
public:
  Kernel(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
         const Nest &nest, const Schedule &schedule);

  using OutputsVisitor = function_ref<void(const Outputs &)>;

  /// Visits the tiles, which may run on different threads.
  void forEachTile(function_ref<void(const Tile &)> visit) const;
  /// Visits a tile's rows. With `separateInterior`, those whose windows stay
  /// inside the input get code of their own.
  void forEachRow(const Tile &tile, bool separateInterior,
                  OutputsVisitor visit) const;
  /// Visits the vectors of columns in `row`. The interior gets code of its own.
  void forEachColumn(const Tile &tile, Outputs row, OutputsVisitor visit) const;
  /// Visits the vectors of channels in `column`.
  void forEachChannel(const Tile &tile, Outputs column,
                      OutputsVisitor visit) const;

  /// Whether `finish` has less to do for a window that is inside the input.
  bool countsTaps() const;
  /// Applies the padding, the old output and the epilogue, and stores.
  void finish(const Outputs &outputs, Partial partial) const;

  IRBuilder &b;
  const CpuTarget &target;
  const Nest &nest;
  const Schedule &schedule;
  const Reducer reducer;
  const Buffer input;

private:
  Int getOffset(const Outputs &outputs, Int Axis::*stride) const;
  Int getLanePosition(const Outputs &outputs, size_t axis) const;
  /// The position of each lane on dimension `dim` of the op.
  Int getPosition(const Outputs &outputs, int64_t dim) const;
  void storeIndices(const Outputs &outputs, Value inWindow) const;
  /// Whether computing an output twice does no harm.
  bool mayRepeatOutputs() const { return !op.getAccumulate(); }

  mutable ReduceWindowOp op;
  const Buffer output;
  std::optional<Buffer> indices;
};

// The strategies, each in the file of its name.
void emitDirect(const Kernel &kernel);
void emitSeparable(const Kernel &kernel);
void emitReduce(const Kernel &kernel);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOVECTOR_KERNEL_H
