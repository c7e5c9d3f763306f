// Sums integers in i32 where the window turns out short enough.
//
// A sum of small integers gets an i64 accumulator if its window is known only
// at run time, since the window may be long. Most are short, and i32 gives them
// twice the lanes in a register.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_NARROWSUMS_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_NARROWSUMS_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::cpu {

/// If `op` sums small integers in i64, and only the run time knows whether i32
/// would do, adds a version that sums in i32 and runs in that case. Returns
/// that version, or null if there is none.
ReduceWindowOp addNarrowSumVersion(RewriterBase &rewriter, ReduceWindowOp op);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_NARROWSUMS_H
