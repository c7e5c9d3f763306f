// What an object file has in place of the runtime library.

#ifndef POOL_LIB_TARGET_OBJECTFILE_INLINERUNTIME_H
#define POOL_LIB_TARGET_OBJECTFILE_INLINERUNTIME_H

#include "llvm/IR/Module.h"

namespace mlir::pool {

/// Frees what a call has left. A call is two pointers: its context, and at
/// first null.
inline constexpr llvm::StringLiteral kFreeAllName = "pool.free_all";

/// The first sets the default floating-point mode, and returns the old one as
/// an `i64`. The second takes that.
inline constexpr llvm::StringLiteral kEnterDefaultModeName =
    "pool.enter_default_mode";
inline constexpr llvm::StringLiteral kRestoreModeName = "pool.restore_mode";

/// Defines those functions, and the allocator of lib/Runtime/Runtime.h.
void linkRuntime(llvm::Module &module);
/// After that, replaces the calls of the other functions of that header.
void replaceRuntimeCalls(llvm::Module &module);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_INLINERUNTIME_H
