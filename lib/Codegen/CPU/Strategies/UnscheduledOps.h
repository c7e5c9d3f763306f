// The emitters of the core ops other than `pool.reduce_window`. Each picks its
// loop nest itself, so these ops have no schedule and no `Strategy`.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_UNSCHEDULEDOPS_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_UNSCHEDULEDOPS_H

#include "Codegen/CPU/CpuTarget.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::cpu {

/// Emits the code of a `pool.scatter` or a `pool.scatter_add`.
void emitScatterOp(IRBuilder &b, const CpuTarget &target,
                   ScatterOpInterface op);

/// Emits the code of a `pool.spread`.
void emitSpreadOp(IRBuilder &b, const CpuTarget &target, SpreadOp op);

/// Emits the code of a `pool.spread_windows` that has no `point`.
void emitSpreadWindowsOp(IRBuilder &b, const CpuTarget &target,
                         SpreadWindowsOp op);

/// Emits the code of a `pool.fourier`, and adds its tables of constants to the
/// module.
void emitFourierOp(IRBuilder &b, const CpuTarget &target, FourierOp op);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_UNSCHEDULEDOPS_H
