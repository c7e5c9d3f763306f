// What a sum of floats may come to, in any order.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SUM_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SUM_H

#include "Reference/Interpreter/Bounds/Rounding.h"

namespace mlir::pool::interpreter {

class Sum {
public:
  /// Adds `times` terms that each lie in `term`.
  void add(const Range &term, int64_t times = 1);
  bool isEmpty() const { return count == 0; }

  /// For a pooling, which sums a long window in blocks.
  Range getRange(const Rounding &rounding) const;
  /// For a sum that may also add all its terms one after another.
  Range getRangeUnsplit(const Rounding &rounding) const;

private:
  /// `depth` is the most additions that any one term goes through.
  Range getRangeAtDepth(const Rounding &rounding, double depth) const;

  /// The sums of the terms' ends.
  double low = 0, high = 0;
  /// The sums of the magnitudes of the finite ends above and below 0. No
  /// partial sum lies beyond them.
  double positive = 0, negative = 0;
  int64_t count = 0;
  bool mayBeNaN = false;
};

/// A sum that a compiler may take for a pooling, or else runs as it is written.
class SumInOrder {
public:
  void add(const Scalar &term, Type type);
  bool isEmpty() const { return anyOrder.isEmpty(); }
  Range getRange(const Rounding &rounding) const;

private:
  Sum anyOrder;
  /// Rounding to the nearest is monotonic, so the ends can be summed like any
  /// two lists of terms.
  double low = 0, high = 0;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SUM_H
