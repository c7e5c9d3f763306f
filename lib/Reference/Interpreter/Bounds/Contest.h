// Which taps of a window may be its maximum or minimum, if some are in doubt.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_CONTEST_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_CONTEST_H

#include "Reference/Interpreter/Scalar.h"

namespace mlir::pool::interpreter {

class Contest {
public:
  struct Rules {
    bool isMinimum = false;
    /// Otherwise, the last NaN wins.
    bool ignoresNaN = false;
    bool lastOfEqualsWins = false;
  };
  explicit Contest(Rules rules) : rules(rules) {}

  void restart();
  /// Taps come in row-major order.
  void add(const Scalar &tap, Type type, bool isUnsigned, int64_t index);

  /// If no tap is in doubt, neither is the winner.
  bool isInDoubt() const { return hasDoubt; }
  /// The indices of all taps that may win.
  Doubt::Choices getWinners() const;
  Range getValues() const;

private:
  struct Tap {
    /// Negated for a minimum, so that the greatest always wins.
    Range range;
    int64_t index;
  };
  /// The tap that is surely a number and has the greatest low end, or null. Any
  /// winner that is a number must be able to beat it.
  const Tap *findFavourite() const;
  /// The last tap that is surely NaN, if NaNs win and there is one.
  const Tap *findWinningNaN() const;

  Rules rules;
  SmallVector<Tap> taps;
  bool hasDoubt = false;
};

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_CONTEST_H
