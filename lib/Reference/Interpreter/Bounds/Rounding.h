// How far a right compiler's floats may lie from the exact ones.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_ROUNDING_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_ROUNDING_H

#include "Reference/Interpreter/Frame.h"

namespace mlir::pool::interpreter {

/// The least and greatest values of `function` over all that `operands` may be.
/// It must be monotonic in each operand, but for turns and jumps at 0, at 1 or
/// -1, and where two operands are equal.
Range mapRanges(function_ref<double(ArrayRef<double>)> function,
                ArrayRef<Range> operands);

/// Arithmetic in one float type on one device.
class Rounding {
public:
  Rounding(Type type, Device device);

  /// The same in the type that poolings of this type sum in.
  Rounding getAtLeastF32() const;
  Rounding getF64() const;

  /// The numbers of the type that an op may give for a result in `exact`, if it
  /// errs by up to `ulps` last places and by `margin` before it rounds. Types
  /// that are narrower than f32 are computed in f32, and `ulps` are those of
  /// f32. The ends round away from each other, so the range also holds what a
  /// fused multiply-add or a wider type would carry on with.
  Range round(Range exact, double ulps = 0, double margin = 0) const;
  /// Adds zero where the device may flush a subnormal in `range` to it.
  Range allowFlushing(Range range) const;
  /// The error of a division or a square root.
  double getDivisionUlps() const;

  Type type;
  Device device;
  /// The distance from 1 to the next number.
  double epsilon;
  double leastNormal;
  double largest;

private:
  double roundUp(double value) const;

  bool hasInfinity;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_ROUNDING_H
