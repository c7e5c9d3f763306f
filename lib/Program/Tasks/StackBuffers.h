// Moves large `memref.alloca`s to the heap. Compiled code runs on its caller's
// stack, which may be small, and an overflow there is a crash that we could not
// report as an error.

#ifndef POOL_LIB_PROGRAM_TASKS_STACKBUFFERS_H
#define POOL_LIB_PROGRAM_TASKS_STACKBUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

/// Moves the `memref.alloca`s of an entry point to the heap. Only small ones of
/// a static size, outside any loop or branch, stay on the stack, up to 4 KiB in
/// all.
void limitStackBuffers(func::FuncOp entry);

/// Moves the large `memref.alloca`s of `task`, which are in front of its
/// `loop`, to the heap. That costs each thread one allocation for all its
/// iterations. A task that gets no memory skips the loop, and a check after
/// its `call` fails.
void limitTaskScratch(func::FuncOp task, scf::ForOp loop, func::CallOp call);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_TASKS_STACKBUFFERS_H
