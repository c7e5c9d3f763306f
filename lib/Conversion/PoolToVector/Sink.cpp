#include "Conversion/PoolToVector/Sink.h"

#include "Support/Lanes.h"
#include "Support/Loops.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::pool {

void Sink::store(Value vector, Int offset, Int count,
                 std::optional<Int> ahead) const {
  int64_t lanes = getLanes(vector);
  Bool fillsLines =
      streams & (count == lanes) &
      (lanes * buffer.getElementBits() / 8 % kCacheLineBytes == 0);
  if (!fillsLines.isFalse())
    fillsLines =
        fillsLines & (buffer.getAddress(offset) % kCacheLineBytes == 0);
  specialize(b, fillsLines, [&](bool isStreamed) {
    if (isStreamed)
      return buffer.streamLines(vector, offset);
    if (ahead)
      buffer.prefetch(offset + *ahead, lanes, /*forWriting=*/true);
    buffer.store(vector, offset, count);
  });
}

void Sink::flush() const {
  when(b, streams,
       [&] { LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst); });
}

} // namespace mlir::pool
