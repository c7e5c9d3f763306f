// What all strategies share: the loops over the output, and what happens to a
// window once its taps are reduced.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_KERNEL_H
#define POOL_LIB_CODEGEN_CPU_EMIT_KERNEL_H

#include "Codegen/CPU/Emit/Sink.h"
#include "Codegen/CPU/Emit/Taps.h"
#include "Codegen/CPU/Schedule/Scratch.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool {

/// One vector of outputs: some channels of some neighbouring columns.
struct Outputs {
  /// The first lane's position on each axis, and its channel.
  Extents position;
  Int channel = 0;
  int64_t columns = 1;
  int64_t channels = 1;
  /// The leading lanes that hold an output.
  Int activeLanes = 1;
  /// Whether the windows stay inside the input on the columns, on the rows, and
  /// on all outer axes.
  bool columnsInside = false;
  bool rowInside = false;
  bool outerInside = false;

  int64_t getLanes() const { return columns * channels; }
  ArrayRef<Int> getRowPosition() const {
    return ArrayRef(position).drop_back();
  }
};

/// A unit of work: a box of outputs at one position on the outer axes.
struct Tile {
  Extents outer;
  Interval rows, columns, channels;

  /// Its first output.
  Outputs getOrigin() const {
    Outputs origin;
    origin.position = outer;
    origin.position.append({rows.begin, columns.begin});
    return origin;
  }
};

class Kernel {
public:
  Kernel(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
         const Nest &nest, const Schedule &schedule);

  using OutputsVisitor = function_ref<void(const Outputs &)>;

  /// Visits the tiles, which may run on different threads.
  void forEachTile(function_ref<void(const Tile &)> visit) const;
  // Each of these moves some outputs through a tile, on one axis.

  /// With `separateInterior`, the rows whose windows stay inside the input get
  /// code of their own.
  void forEachRow(const Tile &tile, Outputs outputs, bool separateInterior,
                  OutputsVisitor visit) const;
  /// The interior gets code of its own.
  void forEachColumn(const Tile &tile, Outputs row, OutputsVisitor visit) const;

  void forEachChannel(const Tile &tile, Outputs column,
                      OutputsVisitor visit) const;

  /// Loads the `active` lanes of the input as states. The others are arbitrary,
  /// or the identity with `masks`.
  Value loadTaps(Int offset, int64_t lanes, Interval active, bool masks) const;

  /// How far ahead to prefetch in `buffer`, whose strides are `stride`, if at
  /// all.
  std::optional<Int> getLookahead(Int Axis::*stride,
                                  const Buffer &buffer) const;

  /// Whether `finish` has less to do for a window that is inside the input.
  bool countsTaps() const;
  /// Applies the padding, the old output and the epilogue, and stores.
  void finish(Outputs outputs, Partial partial) const;

  IRBuilder &b;
  const CpuTarget &target;
  const Nest &nest;
  const Schedule &schedule;
  const Reducer reducer;
  const Buffer input;
  /// Whether the arrays may be too large for the second-level cache.
  const bool prefetches;

private:
  Int getOffset(const Outputs &outputs, Int Axis::*stride) const;
  Int getLanePosition(const Outputs &outputs, size_t axis) const;
  /// The position of each lane on dimension `dim` of the op.
  Int getPosition(const Outputs &outputs, int64_t dim) const;
  void storeIndices(const Outputs &outputs, Value inWindow) const;
  /// Whether computing an output twice does no harm. An epilogue that loads may
  /// be reading the output.
  bool mayRepeatOutputs() const {
    return !op.getAccumulate() &&
           llvm::all_of(op.getEpilogue().getOps(), [](Operation &scalar) {
             return isMemoryEffectFree(&scalar);
           });
  }

  mutable ReduceWindowOp op;
  const Sink output;
  std::optional<Sink> indices;
};

// The strategies, each in the file of its name.
void emitDirect(const Kernel &kernel);
void emitSeparable(const Kernel &kernel, const ScratchRows &rows);
void emitBlocked(const Kernel &kernel, const BlockedScratch &layout);
void emitReduce(const Kernel &kernel);
void emitRolling(const Kernel &kernel);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_KERNEL_H
