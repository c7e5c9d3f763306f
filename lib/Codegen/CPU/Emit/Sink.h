// Stores to a result. An ordinary store first waits for its cache line to be
// read, which a prefetch hides and a streaming store avoids.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_SINK_H
#define POOL_LIB_CODEGEN_CPU_EMIT_SINK_H

#include "Codegen/CPU/Emit/Buffer.h"

namespace mlir::pool {

class Sink {
public:
  /// `streams` says whether to write past the caches.
  Sink(IRBuilder &b, const CpuTarget &target, Value memref, Bool streams)
      : buffer(b, target, memref), b(b), streams(streams) {}

  /// Stores the first `count` lanes. With `ahead`, the caller will soon store
  /// that many elements further on.
  void store(Value vector, Int offset, Int count,
             std::optional<Int> ahead) const;
  /// Makes what was stored visible to other threads.
  void flush() const;

  const Buffer buffer;

private:
  void storePiece(Value vector, Int offset, Int count,
                  std::optional<Int> ahead) const;
  IRBuilder &b;
  Bool streams;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_SINK_H
