// What an object file has in place of the runtime library.

#ifndef POOL_LIB_OBJECTFILE_INLINERUNTIME_H
#define POOL_LIB_OBJECTFILE_INLINERUNTIME_H

#include "llvm/IR/Module.h"

namespace mlir::pool {

/// Frees what a call has left. A call is two pointers: its context, and at
/// first null.
inline constexpr llvm::StringLiteral kFreeAllName = "pool.free_all";

/// Defines that function, and what `module` calls of lib/Runtime/Runtime.h.
void inlineRuntime(llvm::Module &module);

} // namespace mlir::pool

#endif // POOL_LIB_OBJECTFILE_INLINERUNTIME_H
