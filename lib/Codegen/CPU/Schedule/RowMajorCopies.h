// Bufferization may hand an op a strided view where its tensor had no layout.
// A schedule that was given for the tensor then still has to run.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_ROWMAJORCOPIES_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_ROWMAJORCOPIES_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Gives `op` a row-major copy in the place of each memref that has another
/// layout, and copies its outputs back afterwards.
void useRowMajorCopies(ReduceWindowOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_ROWMAJORCOPIES_H
