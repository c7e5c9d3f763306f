// The kernels of the ops that have no schedule.

#ifndef POOL_LIB_CODEGEN_GPU_STRATEGIES_OTHEROPS_H
#define POOL_LIB_CODEGEN_GPU_STRATEGIES_OTHEROPS_H

#include "Codegen/GPU/Emit/Shader.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::shader {

void emitScatter(IRBuilder &b, ScatterOp op);
LogicalResult emitScatterAdd(IRBuilder &b, ScatterAddOp op);
void emitSpread(IRBuilder &b, SpreadOp op);
LogicalResult emitFourier(IRBuilder &b, FourierOp op);

/// Whether each output of `op` is computed by itself, and stored in order.
bool isElementwise(linalg::LinalgOp op);
void emitElementwise(IRBuilder &b, linalg::LinalgOp op);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_STRATEGIES_OTHEROPS_H
