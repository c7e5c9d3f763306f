// Loads the same taps from the input of a `pool.reduce_window` and from each of
// its side inputs.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_INPUTS_H
#define POOL_LIB_CODEGEN_CPU_EMIT_INPUTS_H

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/CPU/Emit/Taps.h"
#include "Codegen/Common/Nest.h"

namespace mlir::pool::cpu {

/// The lanes of a vector are neighbours in the input. A side input has either a
/// neighbouring element for each lane too, or one element for all of them. That
/// one is loaded as a scalar.
class Inputs {
public:
  Inputs(IRBuilder &b, const CpuTarget &target, ReduceWindowOp op,
         const Nest &nest, const Schedule &schedule);

  /// The buffer of the array that is pooled.
  const Buffer &front() const { return inputs.front().buffer; }

  /// The distance from the first lane of a vector to the lane `lane`.
  InputOffsets getLaneOffsets(Int lane) const;

  // LLVM cannot tell that the stores to the output leave a table unchanged, and
  // would load it again for each tap. These two load it once, and then emit
  // `body`, whose loads get that value.

  /// Holds each table that has one element for a whole tile, which lies at
  /// `outer` on the outer axes.
  void holdScalars(ArrayRef<Int> outer, function_ref<void()> body) const;
  /// Holds the `active` lanes from `channel` on of each table that varies only
  /// along the channels of such a tile.
  void holdChannels(ArrayRef<Int> outer, Int channel, int64_t lanes,
                    Interval active, function_ref<void()> body) const;

  /// Loads the `active` lanes at `offsets`, as arguments for
  /// `Reducer::prepare`.
  Values load(const InputOffsets &offsets, int64_t lanes,
              Interval active) const;
  /// Like `load`, for `tap` in the row that starts at `row`.
  Values loadColumns(const InputOffsets &row, const AxisGeometry &axis,
                     const ColumnTap &tap) const;

  /// Prefetches `lanes` elements at `offsets` in each input that varies from
  /// row to row. Any other is small, and stays in the cache by itself.
  void prefetch(const InputOffsets &offsets, int64_t lanes) const;

private:
  struct Input {
    Buffer buffer;
    bool isSameInAllLanes;
    bool isSameInAllRows;
    /// Whether it is a table that varies at most along the channels of a tile.
    bool isSameInTile;
    /// What stands for any load, within `holdScalars` or `holdChannels`.
    mutable Value held = {};
  };

  /// Emits `body` while each table that `isSameInTile` is held, if `load` gives
  /// a value for it and its offset at `outer`.
  void hold(ArrayRef<Int> outer, function_ref<Value(const Input &, Int)> load,
            function_ref<void()> body) const;

  /// The element of each input at `offsets`. `loadVector` loads from one whose
  /// lanes differ.
  Values loadEach(const InputOffsets &offsets,
                  function_ref<Value(const Buffer &, Int)> loadVector) const;

  IRBuilder &b;
  std::vector<Input> inputs;
  SmallVector<InputOffsets, 2> outerStrides;
  /// If indices are packed, by how much that of a lane exceeds the one before.
  std::optional<Int> indexStep;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_INPUTS_H
