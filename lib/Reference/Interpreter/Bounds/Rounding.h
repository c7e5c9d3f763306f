// Interval arithmetic for the error bounds: how far the floats of a correct
// compiler may lie from the exact results. An *ulp* (unit in the last place) is
// the distance between two neighbouring floats. Scalar.h defines `Range`.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_ROUNDING_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_ROUNDING_H

#include "Reference/Interpreter/Frame.h"

namespace mlir::pool::interpreter {

/// Returns the range of `function` when each of its operands varies over its
/// range in `operands`. Only the ends of the ranges and a few special points
/// are evaluated. So `function` must be monotonic in each operand, except that
/// it may change direction or jump at 0, at 1, at -1, and where two operands
/// are equal.
Range mapRanges(function_ref<double(ArrayRef<double>)> function,
                ArrayRef<Range> operands);

/// Describes how arithmetic in one float type rounds on one kind of device.
class Rounding {
public:
  Rounding(Type type, Device device);

  /// Returns the rounding of f32 if this type is narrower, and otherwise this
  /// rounding. Poolings accumulate their sums in that type.
  Rounding getAtLeastF32() const;
  Rounding getF64() const;

  /// Returns the range that an op may give if its exact result lies in `exact`.
  /// Before it rounds to the type, the op may have a relative error of `ulps`
  /// and an absolute error of `margin`. For a type narrower than f32, `ulps`
  /// counts ulps of f32, in which such ops are computed.
  ///
  /// The lower end is rounded down and the upper end up. So the range also
  /// holds the unrounded value, which a fused multiply-add or a wider
  /// intermediate type would pass on to the next op.
  Range round(Range exact, double ulps = 0, double margin = 0) const;
  /// Returns `range`, extended to include zero if the device may flush one of
  /// its values to zero. A GPU may do that to any magnitude below 2^-126.
  Range allowFlushing(Range range) const;
  /// Returns the error that a division or a square root may have on this
  /// device, in ulps.
  double getDivisionUlps() const;

  Type type;
  Device device;
  /// The machine epsilon: the distance from 1 to the next greater number of the
  /// type.
  double epsilon;
  double leastNormal;
  double largest;

private:
  double roundUp(double value) const;

  bool hasInfinity;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_ROUNDING_H
