// What all GPU strategies share: reducing the taps of a window, and finishing
// it.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H

#include "Codegen/GPU/Emit/Shader.h"
#include "Codegen/GPU/Schedule/Schedule.h"

namespace mlir::pool::shader {

/// The reduction of some taps of one window.
struct Partial {
  Value value;
  /// The winner's index in its plane, or -1. Null unless the order of taps
  /// matters.
  Value index;
};
using Partials = SmallVector<Partial, 4>;

/// A place in the input: its offset, its index in the plane, and whether it
/// counts.
struct Tap {
  Int offset = 0;
  Int index = 0;
  Bool valid = true;

  /// Moves to `position` on `axis`. Unless that is known to be `inside` the
  /// input, it may not count, and the offset stays readable.
  Tap at(const Axis &axis, Int position, bool inside) const;
};

/// An output's position on each axis of the nest, and then its channel.
using Position = Extents;

class Windows {
public:
  Windows(IRBuilder &b, ReduceWindowOp op, const Nest &nest)
      : b(b), nest(nest), op(op), stateType(getStateType(op)) {}

  /// The type of `Partial::value`, which has 32 bits or 64.
  static Type getStateType(ReduceWindowOp op);
  Type getStateType() const { return stateType; }
  Type getInputType() const;
  bool hasIndices() const { return op.getTieRule().has_value(); }
  /// The combiner of states, where there are no indices.
  Combiner getStateCombiner() const;

  Partial getEmpty() const;
  /// The reduction of `element`, which was loaded at `tap`.
  Partial take(Value element, Tap tap) const;
  /// The taps of `later` all come after those of `earlier`.
  Partial append(Partial earlier, Partial later) const;
  /// For taps in any order.
  Partial merge(Partial first, Partial second) const;

  /// Appends the `count` partials of `visit` for each number in `range`, of
  /// which there are at most `bound`.
  Partials reduceInLoop(Interval range, Int step, Int bound, size_t count,
                        function_ref<Partials(Int)> visit) const;
  /// Does that for the taps that the window at `position` has on `axes`.
  Partials reduceTaps(ArrayRef<Axis> axes, ArrayRef<Int> position, Tap origin,
                      size_t count, function_ref<Partials(Tap)> visit) const;
  /// A bound on the taps of a window on `axes`, and on the loop iterations for
  /// them.
  static Int countTaps(ArrayRef<Axis> axes);
  Int countLoopSteps(ArrayRef<Axis> axes) const;

  DeviceArray bindInput(Shader &shader, int64_t unit = 1) const {
    return shader.bind(op.getInput(), unit);
  }
  /// Finishes and stores neighbouring outputs from `first` on, which lie along
  /// `axis` of a `Position`. Their offset is a multiple of `alignment`.
  void finish(Shader &shader, ArrayRef<Partial> partials, const Position &first,
              size_t axis = 0, Int alignment = 1) const;

  /// The output's sizes, and how many blocks of `schedule` cover each.
  Extents getSizes() const;
  Extents getBlockSizes(const Schedule &schedule) const;
  Extents countBlocks(const Schedule &schedule) const;
  /// The first output of the block `number`.
  Position getBlockOrigin(const Schedule &schedule, Int number) const;
  /// The output `number` of the block at `origin`, and whether it exists.
  std::pair<Position, Bool> getInBlock(const Schedule &schedule,
                                       const Position &origin,
                                       Int number) const;

  IRBuilder &b;
  const Nest &nest;

private:
  bool isUnrolled(const Axis &axis) const;
  Value encode(Value accumulator) const;
  Value decode(Value state) const;

  mutable ReduceWindowOp op;
  Type stateType;
};

/// Partials in workgroup memory.
class SharedPartials {
public:
  SharedPartials(Shader &shader, const Windows &windows, int64_t count);
  Partial load(Int place) const;
  void store(Partial partial, Int place) const;

private:
  DeviceArray values;
  std::optional<DeviceArray> indices;
};

// The strategies.
void emitDirect(const Windows &windows, const Schedule &schedule);
void emitTiled(const Windows &windows, const Schedule &schedule);
void emitSubgroup(const Windows &windows, const Schedule &schedule);
void emitWorkgroup(const Windows &windows, const Schedule &schedule);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_WINDOWS_H
