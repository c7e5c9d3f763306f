// Run-time checks inside a kernel. A thread cannot return an error, so it sets
// a flag in a buffer and carries on. The host reads the flags after the launch.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_FAILUREFLAGS_H
#define POOL_LIB_CODEGEN_GPU_EMIT_FAILUREFLAGS_H

#include "Codegen/GPU/Emit/Shader.h"

namespace mlir::pool::shader {

class FailureFlags {
public:
  /// Allocates and clears one flag for each `pool.check` or `cf.assert` in the
  /// regions of `op`. Emits nothing if there are none.
  FailureFlags(IRBuilder &b, Operation *op);

  /// After the regions were cloned into a kernel through `mapping`, replaces
  /// each cloned check by code that sets its flag. A failure is ignored unless
  /// `isActive` holds, which lets a thread compute on padding.
  void replaceChecks(Shader &shader, const IRMapping &mapping,
                     Bool isActive) const;

  /// Emits a `pool.check` of each flag on the host, with the original message.
  void checkOnHost() const;

private:
  IRBuilder &b;
  SmallVector<Operation *> checks;
  Value flags;
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_FAILUREFLAGS_H
