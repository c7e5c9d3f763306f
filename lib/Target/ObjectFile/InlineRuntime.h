// The copy of the runtime that an object file for C holds, so that it needs no
// library of ours. It stands in for the functions of Runtime/Threads/Runtime.h.
//
// Here the state of a call, which each entry point takes as its first argument,
// is two pointers: the caller's `PoolContext`, and the head of a list of the
// buffers that the call has allocated and not yet freed, which starts as null.

#ifndef POOL_LIB_TARGET_OBJECTFILE_INLINERUNTIME_H
#define POOL_LIB_TARGET_OBJECTFILE_INLINERUNTIME_H

#include "llvm/IR/Module.h"

namespace mlir::pool {

/// `void (ptr state)`: frees the buffers that a call has left, as it does when
/// it fails halfway.
inline constexpr llvm::StringLiteral kFreeAllName = "pool.free_all";

/// `i64 ()`: sets the default floating-point mode, and returns the old mode.
inline constexpr llvm::StringLiteral kEnterDefaultModeName =
    "pool.enter_default_mode";
/// `void (i64 mode)`: brings back a mode that `pool.enter_default_mode` gave.
inline constexpr llvm::StringLiteral kRestoreModeName = "pool.restore_mode";

/// Adds the definitions of the three functions above, and of `poolAllocate` and
/// `poolFree`, to `module`. Also declares `poolFail`.
void linkRuntime(llvm::Module &module);

/// Replaces the calls of `poolFail` and `poolParallelFor`, which cannot be
/// defined as functions here, with code at each call. Run this last, after
/// `linkRuntime` and after all such calls have been emitted.
void replaceRuntimeCalls(llvm::Module &module);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_INLINERUNTIME_H
