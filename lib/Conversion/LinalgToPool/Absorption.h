// The patterns that move the ops around a `pool.reduce_window` on tensors into
// it, so that no intermediate tensor is needed, and the helpers they share.
//
// Each pattern changes the core op in place, and erases the ops that this
// leaves dead. If nothing used the absorbed op, that includes the core op.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORPTION_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORPTION_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Dialect/IR/Int.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Absorbs a destination that holds one value everywhere. The op then
/// overwrites an empty tensor instead of accumulating.
struct AbsorbFill : OpRewritePattern<ReduceWindowOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(ReduceWindowOp core,
                                PatternRewriter &rewriter) const override;
};

/// Turns a `tensor.pad` of the input into the op's own pads.
struct AbsorbPad : OpRewritePattern<ReduceWindowOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(ReduceWindowOp core,
                                PatternRewriter &rewriter) const override;
};

/// Moves a transpose from the input to the result, which is usually smaller,
/// and where it often cancels with a transpose back.
struct AbsorbTranspose : OpRewritePattern<ReduceWindowOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(ReduceWindowOp core,
                                PatternRewriter &rewriter) const override;
};

/// Appends to the epilogue an elementwise linalg op that is the only user of
/// the result.
struct AbsorbConsumer : OpRewritePattern<ReduceWindowOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(ReduceWindowOp core,
                                PatternRewriter &rewriter) const override;
};

/// Whether `core` has indices or bins, or is a tile of an op that has. These
/// depend on absolute positions in the input, so the input cannot be replaced
/// with one of another shape or layout.
bool dependsOnInputPositions(ReduceWindowOp core);

/// The sizes of `tensor`, which `user` uses. They are read from the destination
/// of the linalg ops that produce it, so as not to keep those ops alive.
Extents getDestinationSizes(IRBuilder &b, Operation *user, Value tensor);

/// `scalar` as a value. For an attribute, that takes a new constant.
Value materializeScalar(IRBuilder &b, OpFoldResult scalar);

/// Sets `operand` to `value`, and erases the old producer if it is then dead.
void replaceOperand(RewriterBase &rewriter, OpOperand &operand, Value value);

/// Gives `core` a new `tensor.empty` to write to, and the result type to match.
/// The caller must adapt the users of the result.
void setEmptyDestination(RewriterBase &rewriter, ReduceWindowOp core,
                         ArrayRef<Int> sizes, Type element);

/// Emits `adapt(result of core)` after `core`, and gives that to the result's
/// present users. Returns the new value.
Value adaptResult(RewriterBase &rewriter, ReduceWindowOp core,
                  function_ref<Value(IRBuilder &, Value)> adapt);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_ABSORPTION_H
