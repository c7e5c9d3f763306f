// The vector code of the core ops that have no schedule.

#ifndef POOL_LIB_CODEGEN_CPU_STRATEGIES_OTHEROPS_H
#define POOL_LIB_CODEGEN_CPU_STRATEGIES_OTHEROPS_H

#include "Codegen/CPU/CpuTarget.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

void emitScatter(ScatterOpInterface op, const CpuTarget &target);
void emitSpread(SpreadOp op, const CpuTarget &target);
/// Adds its tables to the module.
void emitFourier(FourierOp op, const CpuTarget &target);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_STRATEGIES_OTHEROPS_H
