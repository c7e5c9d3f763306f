// Compiled code that calls the reference interpreter for each front op.

#ifndef POOL_LIB_EXECUTIONENGINE_REFERENCECALLS_H
#define POOL_LIB_EXECUTIONENGINE_REFERENCECALLS_H

#include "mlir/IR/BuiltinOps.h"

#include <vector>

namespace mlir::pool {

/// Copies of the replaced ops, which the calls refer to by address.
using InterpretedOps = std::vector<OwningOpRef<Operation *>>;

/// Replaces each front op in `module` with its checks and a call.
LogicalResult replaceWithReferenceCalls(ModuleOp module, InterpretedOps &ops);

inline constexpr StringLiteral kInterpretSymbol = "poolInterpret";

/// What those calls go to. `words` has the address and then the sizes of each
/// operand and result. Returns whether the op succeeded.
int64_t poolInterpret(Operation *op, const int64_t *words);

/// Why the last `poolInterpret` on this thread failed, or nothing if none has
/// since the last call of this.
std::string takeInterpreterError();

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_REFERENCECALLS_H
