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
  Windows(IRBuilder &b, ReduceWindowOp op, const Nest &nest)
      : b(b), nest(nest), reducer(b, op), op(op) {}

  ReduceWindowOp getOp() const { return op; }
  /// The element type of the input.
  Type getInputType() const;
  /// Binds the input for loads of `unit` elements each.
  DeviceArray bindInput(Shader &shader, int64_t unit = 1) const {
    return shader.bind(op.getInput(), unit);
  }

  /// Reduces the window of the output at `position` over `axes`, which are the
  /// first axes of the nest. Each tap is moved there from `origin`, and `visit`
  /// returns `count` partials for it, which are reduced side by side.
  Partials reduceTaps(ArrayRef<Axis> axes, const Position &position, Tap origin,
                      size_t count, function_ref<Partials(Tap)> visit) const {
    return reduceAxes(axes, position.indices, origin, count, visit);
  }
  /// A bound on the loop iterations of `reduceTaps` over `axes`.
  Int countLoopSteps(ArrayRef<Axis> axes) const;

  /// Applies the epilogue to the reductions of whole windows, and stores the
  /// results and any indices. The outputs are neighbours in memory from `first`
  /// on, and the offset of `first` must be a multiple of their number.
  void finish(Shader &shader, ArrayRef<Partial> partials,
              const Position &first) const;

  IRBuilder &b;
  const Nest &nest;
  const Reducer reducer;

private:
  bool isUnrolled(const Axis &axis) const;
  /// The recursion of `reduceTaps`, which handles the first of `axes`.
  Partials reduceAxes(ArrayRef<Axis> axes, ArrayRef<Int> indices, Tap origin,
                      size_t count, function_ref<Partials(Tap)> visit) const;
  /// Computes the output at `position` from the reduction of its window.
  /// `loadOld` gives the element that the output holds now.
  Value computeOutput(Partial partial, const Position &position,
                      function_ref<Value()> loadOld) const;

  mutable ReduceWindowOp op;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H
