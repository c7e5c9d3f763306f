// The error bound of a maximum or a minimum whose inputs are inexact. A number
// is *in doubt* if it has several correct values; see `Doubt` in Scalar.h.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_CONTEST_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_CONTEST_H

#include "Reference/Interpreter/Scalar.h"

namespace mlir::pool::interpreter {

/// A contest between the taps of one window, to be its maximum or its minimum.
/// Each tap is known only to lie in a range. Where the ranges overlap, several
/// taps may win, and a correct compiler may return the index of any of them.
class Contest {
public:
  struct Rules {
    bool isMinimum = false;
    /// Whether any number beats a NaN, as in `arith.maxnumf`. If this is false,
    /// a NaN beats every number, and the last NaN in the window wins.
    bool ignoresNaN = false;
    /// Whether the last of several equal taps wins, instead of the first.
    bool lastOfEqualsWins = false;
  };
  explicit Contest(Rules rules) : rules(rules) {}

  /// Forgets all taps, to start on the next window.
  void restart();
  /// Adds the next tap of the window, with the index that the op reports if it
  /// wins. Taps must be added in row-major order, since that order breaks ties.
  void add(const Scalar &tap, Type type, bool isUnsigned, int64_t index);

  /// Whether any tap has several correct values. If none has, the winner that
  /// the interpreter computed is the only correct one.
  bool isInDoubt() const { return hasDoubt; }
  /// Returns the index of every tap that wins for some values within the taps'
  /// ranges.
  Doubt::Choices getWinners() const;
  /// Returns the range that the maximum or the minimum itself lies in.
  Range getValues() const;

private:
  struct Tap {
    /// The values that the tap may have. They are negated for a minimum, so
    /// that the rest of the class deals only with maxima.
    Range range;
    int64_t index;
  };
  /// Returns the favourite: the tap with the greatest lower bound among those
  /// that cannot be NaN, or null if there is no such tap. Another number can
  /// win only if its range reaches that lower bound.
  const Tap *findFavourite() const;
  /// Returns the last tap that is certain to be NaN, which makes the result NaN
  /// too. Returns null if there is no such tap, or if NaNs are ignored.
  const Tap *findWinningNaN() const;

  Rules rules;
  SmallVector<Tap> taps;
  bool hasDoubt = false;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_CONTEST_H
