// Stores to one of an op's results. An ordinary store must first read its cache
// line. A prefetch hides that wait, and a streamed (non-temporal) store, which
// bypasses the caches, avoids it.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_SINK_H
#define POOL_LIB_CODEGEN_CPU_EMIT_SINK_H

#include "Codegen/CPU/Emit/Buffer.h"

namespace mlir::pool::cpu {

class Sink {
public:
  /// If `streams` holds, stores of whole, aligned cache lines are streamed.
  Sink(IRBuilder &b, const CpuTarget &target, Value memref, Bool streams)
      : buffer(b, target, memref), b(b), streams(streams) {}

  /// Stores the first `count` lanes. With `ahead`, an ordinary store also
  /// prefetches the lines that lie that many elements further on.
  void store(Value vector, Int offset, Int count,
             std::optional<Int> ahead) const;
  /// Makes streamed stores visible to other threads, which takes a fence.
  void flush() const;

  const Buffer buffer;

private:
  void storePiece(Value vector, Int offset, Int count,
                  std::optional<Int> ahead) const;
  IRBuilder &b;
  Bool streams;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_SINK_H
