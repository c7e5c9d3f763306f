#include "Codegen/CPU/Strategies/Rolling/History.h"

namespace mlir::pool::cpu {

void History::reset(const Reducer &reducer, int64_t elements) const {
  // No output depends on these values. Without the stores, LLVM would carry the
  // registers over from the previous strip.
  if (inRegisters)
    for (int64_t offset = 0; offset < elements; offset += lanes)
      memory.store(reducer.getEmpty(lanes).value, offset);
}

SmallVector<Span, 3> History::delay(const Span &span, ArrayRef<int64_t> lags,
                                    Int time) {
  // A power of two makes the remainders of a ring cheap.
  int64_t slots = inRegisters
                      ? lags.back()
                      : static_cast<int64_t>(llvm::PowerOf2Ceil(lags.back()));
  auto pitch = static_cast<int64_t>(span.size()) * lanes;
  int64_t start = used;
  used += slots * pitch;

  auto read = [&](Int slot) {
    Span old;
    for (int64_t offset = 0; offset < pitch; offset += lanes)
      old.push_back(memory.load(start + slot * pitch + offset, lanes));
    return old;
  };
  auto write = [&](Int slot, const Span &values) {
    for (auto [i, vector] : llvm::enumerate(values))
      memory.store(vector,
                   start + slot * pitch + static_cast<int64_t>(i) * lanes);
  };

  SmallVector<Span, 3> delayed;
  if (inRegisters) {
    for (int64_t lag : lags)
      delayed.push_back(read(lag - 1));
    for (int64_t slot = slots - 1; slot > 0; --slot)
      write(slot, read(slot - 1));
    write(0, span);
  } else {
    for (int64_t lag : lags)
      delayed.push_back(read((time + slots - lag) % slots));
    write(time % slots, span);
  }
  return delayed;
}

} // namespace mlir::pool::cpu
