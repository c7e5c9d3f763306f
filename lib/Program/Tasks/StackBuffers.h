// An overflow of the caller's stack could not be reported.

#ifndef POOL_LIB_PROGRAM_TASKS_STACKBUFFERS_H
#define POOL_LIB_PROGRAM_TASKS_STACKBUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

/// Moves each `memref.alloca` of an entry point to the heap, but for the first
/// few small ones that run once.
void limitStackBuffers(func::FuncOp entry);

/// Moves the large `memref.alloca`s of `task`, which are in front of its
/// `loop`, to the heap. That costs each thread one allocation for all its
/// iterations. A task that gets no memory skips the loop, and a check after
/// its `call` fails.
void limitTaskScratch(func::FuncOp task, scf::ForOp loop, func::CallOp call);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_TASKS_STACKBUFFERS_H
