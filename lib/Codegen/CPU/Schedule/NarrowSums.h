// An integer sum gets 64 bits if its window, known only at run time, may be
// long. Most windows turn out short, and 32 bits give them twice the lanes.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_NARROWSUMS_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_NARROWSUMS_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// If `op` sums small integers in i64, returns the most taps whose sum is sure
/// to fit in i32.
std::optional<int64_t> getMostTapsOfNarrowSum(ReduceWindowOp op);

/// Makes such an op sum in i32.
void narrowSum(ReduceWindowOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_NARROWSUMS_H
