// Windows that all share some inputs take constant work each, in two sweeps
// (van Herk; Gil and Werman). Going back from the shared inputs gives the first
// part of each window, and going forward adds the rest.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_SWEEPS_H
#define POOL_LIB_CODEGEN_CPU_EMIT_SWEEPS_H

#include "Codegen/CPU/Emit/Kernel.h"

namespace mlir::pool {

/// Sweeps along an axis that is not dilated.
struct Sweeps {
  /// Adds those of `inputs`, at most `bound`, that exist.
  void addInputs(Accumulator &accumulator, Interval inputs, Int bound) const;
  /// The inputs that the windows of all `outputs` have.
  Interval getShared(Interval outputs) const {
    return {axis.getStart(outputs.end - 1), getEnd(outputs.begin)};
  }
  Int getEnd(Int output) const { return axis.getStart(output) + axis.window; }

  /// Hands `emit` the window of each of `outputs`, given the reduction of their
  /// shared inputs. The first parts wait in `scratch`, at `place(output)`.
  /// Returns the reduction of the inputs between the ends of the first and the
  /// last window.
  Partial run(Interval outputs, Partial shared, const Buffer &scratch,
              function_ref<Int(Int)> place,
              function_ref<void(Int, Value)> emit) const;
  /// `partial`, and a stride of inputs from `first` on.
  Partial extend(Partial partial, Int first) const;

  const Reducer &reducer;
  const AxisGeometry &axis;
  int64_t lanes;
  /// Adds the input at a position.
  Visitor<Int> addInput;
};

/// Adds the input vector at `offset`, in a walk down the rows. Prefetches for
/// the next such walk.
void addStrip(Accumulator &accumulator, const Kernel &kernel, Int offset,
              Interval active);
/// Does that for `offset` in all planes of `tile`'s window.
void addPlanes(Accumulator &accumulator, const Kernel &kernel, const Tile &tile,
               Int offset, Interval active);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_SWEEPS_H
