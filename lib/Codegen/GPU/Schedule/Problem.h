// What a GPU strategy is told about the pooling that it is asked to schedule.

#ifndef POOL_LIB_CODEGEN_GPU_SCHEDULE_PROBLEM_H
#define POOL_LIB_CODEGEN_GPU_SCHEDULE_PROBLEM_H

#include "Codegen/Common/Nest.h"
#include "Codegen/GPU/GpuTarget.h"
#include "Codegen/GPU/Schedule/Schedule.h"

namespace mlir::pool::shader {

struct Problem {
  Problem(ReduceWindowOp op, Nest nest, const GpuTarget &target);

  mutable ReduceWindowOp op;
  GpuTarget target;
  /// The op's real sizes, which decide whether a schedule is valid.
  Nest nest;

  /// A copy of `nest` with a typical constant in the place of each dynamic
  /// size. It, and the numbers below, only guide the choice. The counts are
  /// floats because they may overflow an integer.
  Nest typical;
  /// The number of taps in one window.
  double taps = 1;
  /// The size of an element of the input, and of the output.
  int64_t inputBytes, outputBytes;

  /// The number of elements in the input or the output: `size` is
  /// `&Axis::input` or `&Axis::output`.
  double count(Int AxisGeometry::*size) const;
  /// The number of blocks of `schedule` that cover the output.
  double countBlocks(const Schedule &schedule) const;
  /// The depths of a block that are worth trying.
  SmallVector<int64_t> listDepths() const;
  /// The positions on the outer axes at which a block reads rows and columns.
  double countSlices(const Schedule &schedule) const;
  /// The input columns in one load, if that has to divide all `alignments`.
  int64_t countColumnsPerLoad(ArrayRef<Int> alignments) const;
};

/// The value of an `Int` that is known to be a constant, as the sizes of
/// `Problem::typical` are.
inline int64_t toInteger(Int constant) { return *constant.getConstant(); }

inline double toFloat(Int constant) {
  return static_cast<double>(toInteger(constant));
}

/// The least power of two that covers the constant `size`, but at most `most`.
int64_t coverWithPowerOfTwo(Int size, int64_t most);

/// Whether the window, stride and dilation of `axis` are constants, and are
/// small enough that offsets within a block cannot overflow.
bool hasConstantWindow(const Axis &axis);

/// Whether the axis outside the rows is pooled with such a window.
bool hasSlidingDepth(const Nest &nest);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SCHEDULE_PROBLEM_H
