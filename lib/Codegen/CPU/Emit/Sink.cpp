#include "Codegen/CPU/Emit/Sink.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::cpu {

/// The width of the narrowest vector register. Smaller pieces are not worth
/// storing separately.
static constexpr int64_t kLeastPieceBits = 128;

void Sink::store(Value vector, Int offset, Int count,
                 std::optional<Int> ahead) const {
  // The store may be under a branch, and LLVM takes a vector through a branch
  // as scalars unless its size is a power of two. So it is cut into such
  // pieces.
  int64_t lanes = getLanes(vector);
  int64_t piece = int64_t(1) << llvm::countr_zero<uint64_t>(lanes);
  if (piece == lanes || piece * buffer.getElementBits() < kLeastPieceBits)
    return storePiece(vector, offset, count, ahead);
  SmallVector<std::pair<int64_t, Value>> pieces;
  for (int64_t first = 0; first < count.constantOr(lanes); first += piece)
    pieces.emplace_back(first, vector::ExtractStridedSliceOp::create(
                                   b, vector, first, piece, 1));
  for (auto [first, part] : pieces)
    storePiece(part, offset + first, clamp(count - first, 0, piece), ahead);
}

void Sink::storePiece(Value vector, Int offset, Int count,
                      std::optional<Int> ahead) const {
  int64_t lanes = getLanes(vector);
  Bool fillsLines =
      streams & (count == lanes) &
      (lanes * buffer.getElementBits() / 8 % kCacheLineBytes == 0);
  if (!fillsLines.isFalse()) {
    // One test of the address does for all conditions, since it is never 0.
    Value address = buffer.getAddress(offset).get(b);
    Value mustBeZero = select(fillsLines, kCacheLineBytes - 1, -1).get(b);
    fillsLines = Int(b, arith::AndIOp::create(b, address, mustBeZero)) == 0;
  }
  specialize(b, fillsLines, [&](bool isStreamed) {
    if (isStreamed)
      return buffer.streamLines(vector, offset);
    if (ahead)
      buffer.prefetch(offset + *ahead, lanes, /*forWriting=*/true);
    buffer.store(vector, offset, count);
  });
}

void Sink::flush() const {
  // Only the LLVM dialect has a fence. An atomic exchange does the same: x86
  // drains its streamed stores before any locked instruction.
  when(b, streams, [&] {
    Value word =
        memref::AllocaOp::create(b, MemRefType::get({}, b.getI32Type()));
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::assign,
                                createIntSplat(b, b.getI32Type(), 0), word,
                                ValueRange());
  });
}

} // namespace mlir::pool::cpu
