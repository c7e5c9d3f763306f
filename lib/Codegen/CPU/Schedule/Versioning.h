// Splits an op into versions under an `scf.if`, so that each can have its own
// schedule and the run time picks one.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_VERSIONING_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_VERSIONING_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::cpu {

/// Replaces `op` with `if condition: copy else: op`, and returns the copy.
ReduceWindowOp addVersion(RewriterBase &rewriter, ReduceWindowOp op,
                          Value condition);

/// Adds a version of `op`, which is on memrefs, that runs when the output has
/// size 1 on all of `dims`, and whose types say so. Returns that version, or
/// null if it is already known whether those sizes are 1.
ReduceWindowOp addUnitSizeVersion(RewriterBase &rewriter, ReduceWindowOp op,
                                  ArrayRef<int64_t> dims);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_VERSIONING_H
