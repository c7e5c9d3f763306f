#include "Reference/Interpreter/Bounds/Contest.h"

namespace mlir::pool::interpreter {

void Contest::restart() {
  taps.clear();
  hasDoubt = false;
}

void Contest::add(const Scalar &tap, Type type, bool isUnsigned,
                  int64_t index) {
  Range range = getRange(tap, type, isUnsigned);
  taps.push_back({rules.isMinimum ? -range : range, index});
  hasDoubt |= tap.doubt != nullptr;
}

const Contest::Tap *Contest::findFavourite() const {
  const Tap *favourite = nullptr;
  for (const Tap &tap : taps)
    if (!tap.range.mayBeNaN &&
        (!favourite || tap.range.low > favourite->range.low ||
         (tap.range.low == favourite->range.low && rules.lastOfEqualsWins)))
      favourite = &tap;
  return favourite;
}

const Contest::Tap *Contest::findWinningNaN() const {
  for (const Tap &tap : llvm::reverse(taps))
    if (!tap.range.hasNumbers() && !rules.ignoresNaN)
      return &tap;
  return nullptr;
}

Doubt::Choices Contest::getWinners() const {
  const Tap *favourite = findFavourite();
  const Tap *nan = findWinningNaN();
  auto mayWin = [&](const Tap &tap) {
    if (nan)
      return tap.range.mayBeNaN && &tap >= nan;
    if (!favourite || (tap.range.mayBeNaN && !rules.ignoresNaN))
      return true;
    if (tap.range.hasNumbers() && tap.range.high == favourite->range.low)
      return rules.lastOfEqualsWins ? &tap >= favourite : &tap <= favourite;
    return tap.range.high > favourite->range.low;
  };
  Doubt::Choices winners;
  for (const Tap &tap : taps)
    if (mayWin(tap))
      winners.push_back(tap.index);
  return winners;
}

Range Contest::getValues() const {
  if (findWinningNaN())
    return Range::of(NAN);
  Range values;
  for (const Tap &tap : taps)
    values.include(tap.range);
  if (const Tap *favourite = findFavourite()) {
    values.low = favourite->range.low;
    values.mayBeNaN &= !rules.ignoresNaN;
  }
  return rules.isMinimum ? -values : values;
}

} // namespace mlir::pool::interpreter
