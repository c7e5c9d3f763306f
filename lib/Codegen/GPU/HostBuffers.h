// Prepares the buffers of a host function for the calling convention of a
// bundle, in which the caller owns the arguments and the results.

#ifndef POOL_LIB_CODEGEN_GPU_HOSTBUFFERS_H
#define POOL_LIB_CODEGEN_GPU_HOSTBUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

namespace mlir::pool::shader {

/// The allocation or argument that `memref` is a view of, or `memref` itself.
Value getUnderlyingBuffer(Value memref);

/// Makes each memref that `returnOp` returns a distinct allocation, by copying
/// arguments, constants and repeated results. At run time the caller's buffer
/// for a result takes the place of that allocation.
void giveResultsTheirOwnBuffers(func::ReturnOp returnOp);

/// Puts `pool.written` on each function argument that `op` writes to. The
/// runtime refuses a call in which such an argument overlaps another.
void markWrittenArguments(DestinationStyleOpInterface op);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_HOSTBUFFERS_H
