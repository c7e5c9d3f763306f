// Reading and copying the scalar code in the regions of ops.

#ifndef POOL_LIB_DIALECT_UTILS_SCALARS_H
#define POOL_LIB_DIALECT_UTILS_SCALARS_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Lets a caller supply the range of a value that it knows more about than the
/// op that defines it shows. It returns nothing for other values.
using KnownRanges = function_ref<std::optional<ConstantIntRanges>(Value)>;

/// Bounds the integer `value`, by following the `arith` ops of `block`.
ConstantIntRanges inferRange(Value value, Block *block,
                             KnownRanges known = nullptr);
/// The range of an `index` from 0 up to, but without, a size that may be
/// dynamic.
ConstantIntRanges getIndexRange(int64_t size);

/// Whether `op` is an integer division that may make the CPU trap.
bool mayTrap(Operation *op);
/// Whether `op` may still trap, given the ranges that its operands can have.
bool mayTrapInRange(Operation *op, KnownRanges known = nullptr);
/// Emits the test that the division `op` neither divides by zero nor overflows.
Value isDivisionDefined(IRBuilder &b, Operation *op);
/// Makes the division `op` divide by 1 wherever it would trap. A vector lane
/// that holds no element may have any divisor.
void defuseDivision(IRBuilder &b, Operation *op);

/// Calls `visit` on `value`, and then on the operands of the op that defines
/// it, and so on back to the values from outside `block`. It does not go past a
/// value for which `visit` returns false.
void walkSources(Value value, Block *block, function_ref<bool(Value)> visit);
bool dependsOn(Value value, Value source, Block *block);

/// Copies the ops of `block` that compute `value`, and returns the copy of
/// that. A value that is in `mapping` is taken from there, and not computed
/// again.
Value cloneComputation(OpBuilder &b, Value value, Block *block,
                       IRMapping &mapping);

/// Folds the ops of `block` that compute `value` from `known` and from
/// constants. Returns null if something else is needed.
Attribute evaluate(Value value, Block *block, DenseMap<Value, Attribute> known);

/// Erases `op` if it is dead, and then what only it used. A caller that holds
/// other ops learns from the rewriter's listener which of them are gone.
void eraseIfDead(RewriterBase &rewriter, Operation *op);
/// Applies `eraseIfDead` to the ops that define `values`.
void eraseDeadSources(RewriterBase &rewriter, ValueRange values);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_SCALARS_H
