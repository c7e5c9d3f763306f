// A thread cannot return an error, so it raises a flag that the host reads.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_FAILUREFLAGS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_FAILUREFLAGS_H

#include "Codegen/GPU/Emit/Shader.h"

namespace mlir::pool::shader {

class FailureFlags {
public:
  /// Clears a flag for each check in `op`.
  FailureFlags(IRBuilder &b, Operation *op);

  /// Replaces the copies of the checks that `mapping` has. A failure is
  /// ignored unless it `counts`.
  void replaceChecks(Shader &shader, const IRMapping &mapping,
                     Bool counts) const;

  void checkOnHost() const;

private:
  void set(Shader &shader, Int number, int64_t value) const;

  IRBuilder &b;
  SmallVector<Operation *> checks;
  Value flags;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_FAILUREFLAGS_H
