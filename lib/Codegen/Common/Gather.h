// The geometry of `pool.spread_windows`, the gradient of a pooling. Both back
// ends compute it a small block of outputs at a time, so that the order of each
// sum is fixed:
//
//   for each window that reaches into the block:           // mostly unrolled
//     load its element, and its index
//     for each output of the block:                        // unrolled
//       add the element's share, if the window has a tap there
//
// Where it can be, a block is a whole number of strides long. Which window has
// a tap at which output is then the same in every block, and takes no test.

#ifndef POOL_LIB_CODEGEN_COMMON_GATHER_H
#define POOL_LIB_CODEGEN_COMMON_GATHER_H

#include "Codegen/Common/Planes.h"
#include "Dialect/Utils/Loops.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

/// One window on one axis, as a block sees it.
struct WindowOnAxis {
  /// Its number, which may be outside the input.
  Int number;
  /// The distance from its first tap to the first output of the block.
  Int distance;
};
using GatheredWindow = ArrayRef<WindowOnAxis>;

/// An axis of the pooling, whose input is the output of the gather.
struct GatherAxis : AxisGeometry {
  /// The number of outputs in a block.
  int64_t block = 1;
  /// Whether the windows of a block are visited without a loop.
  bool isUnrolled = false;
  /// Whether every block visits just the window 0, since there is no other.
  bool hasOneWindow = false;

  /// The most windows that reach into one block.
  int64_t countWindows() const;
  /// The last window that starts in the block `number` or before it.
  WindowOnAxis getLastWindow(Int number) const;
};

class Gather {
public:
  Gather(IRBuilder &b, SpreadWindowsOp op);

  /// Unrolls as many of the innermost axes as have at most `most` windows
  /// together. Call this once the blocks are set.
  void unrollUpTo(int64_t most);

  /// One size of each axis.
  Extents getSizes(Int AxisGeometry::*size) const;
  int64_t countBlockOutputs() const;
  /// The position in its block of the output `number`.
  Extents getPlaceInBlock(int64_t number) const;
  /// The position in its plane of that output of the block `block`, which has a
  /// number on each axis.
  Extents getPlace(ArrayRef<Int> block, int64_t number) const;
  /// Whether `window` has a tap at the output `number` of its block.
  Bool hasTap(GatheredWindow window, int64_t number) const;
  /// The reciprocal of the divisor of the window at `position`, whose last
  /// entry may be a vector. `isInside` promises that the window stays in the
  /// input on the last axis.
  Value getWeight(ArrayRef<Int> position, bool isInside = false) const;

  /// Does `sums = add(window, sums)` for each window that reaches into `block`,
  /// in row-major order.
  Values forEachWindow(ArrayRef<Int> block, Values sums,
                       function_ref<Values(GatheredWindow, Values)> add,
                       GatheredWindow chosen = {}) const;

  IRBuilder &b;
  mutable SpreadWindowsOp op;
  SmallVector<GatherAxis, 3> axes;
  const Planes from, to;
  const Type sumType;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_GATHER_H
