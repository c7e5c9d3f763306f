// Loads taps from the input of a pooling and from its side inputs, and applies
// the prologue to them. Each input gets the widest loads that its own type and
// layout allow.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_INPUTREADER_H
#define POOL_LIB_CODEGEN_GPU_EMIT_INPUTREADER_H

#include "Codegen/GPU/Emit/Windows.h"

namespace mlir::pool::shader {

/// The number of outputs whose windows a thread reads side by side.
struct ThreadBlock {
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t channels = 1;
};

class InputReader {
public:
  /// A reader for the windows of the `block` that starts at `first`. This
  /// already loads each side input that is the same for all their taps, as a
  /// table for each channel is.
  InputReader(const Windows &windows, Shader &shader, const BlockOutput &first,
              ThreadBlock block);

  /// The partial of each of the block's channels, from `tap` on.
  Partials readChannels(const Tap &tap) const;
  /// The partials of `count` neighbouring columns, from `tap` on. The nest must
  /// have one channel. `count` must divide the column of `tap` and the length
  /// of a row.
  Partials readColumns(const Tap &tap, int64_t count) const;

private:
  /// Whether every window of the block has one element of the input `number`
  /// for all its taps, and those differ only by the channel.
  bool isSameForAllTaps(size_t number) const;
  /// Loads `count` elements of the input `number` that are `stride` apart.
  /// `offset` is that of the first in the input's view. Unless `isReadable`
  /// holds, nothing is loaded.
  Values load(size_t number, Int offset, Int stride, int64_t count,
              Bool isReadable) const;
  /// For each of `count` taps that are `strides` apart, the element of each
  /// input.
  SmallVector<Values> loadTaps(const Tap &first, const InputOffsets &strides,
                               int64_t count) const;

  const Windows &windows;
  Shader &shader;
  const ThreadBlock block;
  /// For each input, its element for each channel if `isSameForAllTaps`.
  SmallVector<Values> tables;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_INPUTREADER_H
