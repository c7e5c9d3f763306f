// Copies an op's strided buffers to row-major ones.
//
// Bufferization may give an op a strided view where its tensor had no layout. A
// schedule that the user gave for the tensor may need contiguous rows, and must
// still run.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_ROWMAJORCOPIES_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_ROWMAJORCOPIES_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::cpu {

/// Gives `op` a row-major copy in the place of each memref that has another
/// layout, and copies its outputs back afterwards.
void useRowMajorCopies(RewriterBase &rewriter, ReduceWindowOp op);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_ROWMAJORCOPIES_H
