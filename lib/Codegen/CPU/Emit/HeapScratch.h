// Scratch memory that is too large for the stack.

#ifndef POOL_LIB_CODEGEN_CPU_EMIT_HEAPSCRATCH_H
#define POOL_LIB_CODEGEN_CPU_EMIT_HEAPSCRATCH_H

#include "Codegen/CPU/Emit/Buffer.h"

namespace mlir::pool {

/// A task cannot return an error, so it raises a flag that is checked later.
class HeapScratch {
public:
  /// To be made in front of the parallel loop.
  HeapScratch(IRBuilder &b, const CpuTarget &target);

  /// Runs `body` with a new buffer, unless there is no memory for one.
  void use(Type element, Int size,
           function_ref<void(const Buffer &)> body) const;
  /// The same for a `body` that returns the size that it has used.
  void useAsNeeded(Type element, function_ref<Int(const Buffer &)> body) const;
  /// To be called after the parallel loop.
  void checkAllSucceeded() const;

private:
  IRBuilder &b;
  const CpuTarget &target;
  Value failures;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_EMIT_HEAPSCRATCH_H
