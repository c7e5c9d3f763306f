// Scratch memory that is too large for the stack.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_HEAPSCRATCH_H
#define POOL_LIB_CODEGEN_CPU_EMIT_HEAPSCRATCH_H

#include "Codegen/CPU/Emit/Buffer.h"

namespace mlir::pool::cpu {

/// Allocates scratch memory inside a parallel loop. An iteration of that loop
/// cannot return an error, so failed allocations are counted, and the count is
/// checked after the loop.
class HeapScratch {
public:
  /// Emits the counter of failures. Call this before the parallel loop.
  HeapScratch(IRBuilder &b, const CpuTarget &target);

  /// Emits `body` with a new buffer of `size` elements. It is skipped if the
  /// allocation fails.
  void use(Type element, Int size,
           function_ref<void(const Buffer &)> body) const;
  /// Emits `body` with a new buffer, whose size is the number of elements that
  /// `body` returns. It is skipped if the allocation fails.
  void useAsNeeded(Type element, function_ref<Int(const Buffer &)> body) const;
  /// Emits the check that no allocation failed. Call this after the parallel
  /// loop.
  void checkAllSucceeded() const;

private:
  IRBuilder &b;
  const CpuTarget &target;
  Value failures;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_EMIT_HEAPSCRATCH_H
