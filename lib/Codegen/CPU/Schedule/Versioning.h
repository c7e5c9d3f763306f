// Splits an op into versions under an `scf.if`, so that each can have its own
// schedule and the run time picks one.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_VERSIONING_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_VERSIONING_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool::cpu {

/// Replaces `op` with `if condition: copy else: op`, and returns the copy.
ReduceWindowOp addVersion(RewriterBase &rewriter, ReduceWindowOp op,
                          Value condition);

// The functions below take an op on memrefs. Each returns the version that it
// has added, or null if it is known whether that would run.

/// Adds a version for an output that has `size` on all of `dims`, and whose
/// types say so.
ReduceWindowOp addSizeVersion(RewriterBase &rewriter, ReduceWindowOp op,
                              ArrayRef<int64_t> dims, int64_t size);

/// A window without dilation, on each pooled axis alike.
struct CommonWindow {
  int64_t window, stride;
  /// The pad on both sides. Without one, the version takes any.
  std::optional<int64_t> pad;
};

/// Adds a version in which `common` is the constant window. It may stand for
/// bins too. If the input's sizes are static, those of the output become so.
ReduceWindowOp addWindowVersion(RewriterBase &rewriter, ReduceWindowOp op,
                                CommonWindow common);

/// Applies `edit` to each pooled axis of `op`.
void editGeometry(RewriterBase &rewriter, ReduceWindowOp op,
                  function_ref<void(AxisGeometry &)> edit);

/// If `op` is a version for bins of one element, and nothing else
/// depends on its shape, views its buffers as one long row.
void flattenIfElementwise(RewriterBase &rewriter, ReduceWindowOp op);

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_VERSIONING_H
