// The CPU code of `pool.scatter`.

#ifndef POOL_LIB_CONVERSION_POOLTOVECTOR_SCATTER_H
#define POOL_LIB_CONVERSION_POOLTOVECTOR_SCATTER_H

#include "Target/CpuTarget.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Emits the loops of `op`, which is on memrefs, in front of it.
void emitScatter(ScatterOp op, const CpuTarget &target);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOVECTOR_SCATTER_H
