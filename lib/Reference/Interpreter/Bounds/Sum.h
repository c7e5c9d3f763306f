// The error bound of a sum of floats, whose terms a compiler may add in any
// order. Scalar.h defines `Range`.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SUM_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SUM_H

#include "Reference/Interpreter/Bounds/Rounding.h"

namespace mlir::pool::interpreter {

/// Collects the terms of a float sum, each of which is known to lie in a range,
/// and gives the range of the rounded total over all orders of addition.
class Sum {
public:
  /// Adds `times` terms to the sum, each of which lies in the range `term`.
  void add(const Range &term, int64_t times = 1);
  bool isEmpty() const { return count == 0; }

  /// Returns the range of the total for a pooling. On a CPU, a pooling sums a
  /// long window in blocks, which keeps its error below that of one long chain
  /// of additions.
  Range getRange(const Rounding &rounding) const;
  /// Returns the range of the total for a sum that need not be split into
  /// blocks. It allows for the worst order, which adds all the terms one after
  /// another.
  Range getRangeUnsplit(const Rounding &rounding) const;

private:
  /// Returns the range of the total if no term goes through more than `depth`
  /// additions on its way into it.
  Range getRangeAtDepth(const Rounding &rounding, double depth) const;

  /// The sum of the terms' lower bounds, and the sum of their upper bounds.
  double low = 0, high = 0;
  /// `positive` sums the terms' upper bounds that are above 0, and `negative`
  /// the magnitudes of their lower bounds that are below 0. Infinities are left
  /// out. In any order, a finite partial sum lies between `-negative` and
  /// `positive`.
  double positive = 0, negative = 0;
  int64_t count = 0;
  bool mayBeNaN = false;
};

/// Bounds a float sum in a linalg op. The compiler may convert that op to a
/// pooling, which reorders the sum, or run its loops in their written order.
/// The range covers both.
class SumInOrder {
public:
  void add(const Scalar &term, Type type);
  bool isEmpty() const { return anyOrder.isEmpty(); }
  Range getRange(const Rounding &rounding) const;

private:
  Sum anyOrder;
  /// The bounds of the sum in its written order: the terms' lower bounds and
  /// their upper bounds, each added up with a rounding after every addition.
  /// Rounding is monotonic, so any other choice of terms gives a sum between
  /// these two.
  double low = 0, high = 0;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SUM_H
