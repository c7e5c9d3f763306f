// What every GPU strategy does with the windows of a pooling: visiting their
// taps, and turning their reductions into outputs.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H

#include "Codegen/GPU/Emit/Blocks.h"
#include "Codegen/GPU/Emit/Reducer.h"

namespace mlir::pool::shader {

/// Whether the prologue of `op` expands to so much code, as a power does, that
/// a kernel should hold only one copy of it and unroll nothing.
bool hasCostlyTaps(ReduceWindowOp op);

class Windows {
public:
  /// Emits the host's code for the layouts of the op's arrays.
  Windows(IRBuilder &b, ReduceWindowOp op, const Nest &nest,
          const GpuTarget &target);

  ReduceWindowOp getOp() const { return op; }
  /// The array to load the input `number` from, `unit` elements at a time.
  DeviceArray bindInput(Shader &shader, size_t number, int64_t unit) const;
  /// How many neighbouring columns one load of the input takes, if that number
  /// has to divide each of `alignments`. It is 1 if there are channels.
  int64_t chooseColumnsPerLoad(ArrayRef<Int> alignments) const;

  /// Reduces the window of the output at `position` over `axes`, which are the
  /// first axes of the nest. Each tap is moved there from `origin`, and `visit`
  /// returns `count` partials for it, which are reduced side by side.
  Partials reduceTaps(ArrayRef<Axis> axes, const Position &position,
                      const Tap &origin, size_t count,
                      function_ref<Partials(const Tap &)> visit) const {
    return reduceAxes(axes, position.indices, origin, count, visit);
  }
  /// The same over any `axes`, for the output at `indices` on those.
  Partials reduceAxes(ArrayRef<Axis> axes, ArrayRef<Int> indices,
                      const Tap &origin, size_t count,
                      function_ref<Partials(const Tap &)> visit) const;
  /// A bound on the loop iterations of `reduceTaps` over `axes`.
  Int countLoopSteps(ArrayRef<Axis> axes) const;

  /// Applies the epilogue to the reductions of whole windows, and stores the
  /// results and any indices. The outputs are neighbours on the innermost axis
  /// from `first` on. Their number must divide the index of `first` there, and
  /// the size of that axis.
  void finish(Shader &shader, ArrayRef<Partial> partials,
              const Position &first) const;
  /// Like `finish`, for `columns` columns from `first` on, whose partials have
  /// the channel varying fastest. Only the first column has to exist. Its index
  /// must be a multiple of `columns`.
  void finishColumns(Shader &shader, ArrayRef<Partial> partials,
                     const Position &first, int64_t columns) const;

  IRBuilder &b;
  const Nest &nest;
  const GpuTarget &target;
  const Reducer reducer;
  /// The input and the side inputs.
  const SmallVector<View, 2> inputs;
  /// The output, and the indices if there are any.
  const SmallVector<View, 2> outputs;
  /// False where the input is empty, though a thread loads from it: unrolled
  /// code loads the nearest element for a tap in the padding.
  const Bool hasInput;
  /// Copies in workgroup memory, which take the place of the input and of the
  /// output where a strategy sets them.
  std::optional<DeviceArray> stagedInput, stagedOutput;

private:
  bool isUnrolled(const Axis &axis) const;
  /// The offset in the buffer of the element at `position` of the output
  /// `number`.
  Int getOutputOffset(size_t number, const Position &position) const;
  /// The distance in the output `number` between neighbours on the innermost
  /// axis.
  Int getInnermostStride(size_t number) const;
  /// Computes the output at `position` from the reduction of its window.
  /// `loadOld` gives the element that the output holds now.
  Value computeOutput(Partial partial, const Position &position,
                      function_ref<Value()> loadOld) const;

  mutable ReduceWindowOp op;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H
