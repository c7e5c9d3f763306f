// Gives the compiler enough stack. MLIR and LLVM recurse deeply, and a host may
// call us on a thread whose stack is enough only for running kernels.

#ifndef POOL_LIB_EXECUTIONENGINE_LARGESTACK_H
#define POOL_LIB_EXECUTIONENGINE_LARGESTACK_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// Runs `work` on this thread if its stack is large enough for the compiler.
/// Otherwise runs it on a new thread and waits, or fails if none can start.
llvm::Error runOnLargeStack(llvm::function_ref<llvm::Error()> work);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_LARGESTACK_H
