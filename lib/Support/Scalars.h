// Reading and copying the scalar code in the regions of ops.

#ifndef POOL_LIB_SUPPORT_SCALARS_H
#define POOL_LIB_SUPPORT_SCALARS_H

#include "Support/Int.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::pool {

/// Whether `op` is a constant or an elementwise op on scalars, without effects.
bool isScalarComputation(Operation *op);

/// Whether `op` is an integer division that may make the CPU trap.
bool mayTrap(Operation *op);
/// Whether that depends on more than positions and sizes. No kernel can report
/// it.
bool mayTrapOnData(Operation *op);
/// Emits the test that such an op neither divides by zero nor overflows.
Value isDivisionDefined(IRBuilder &b, Operation *op);
/// Makes such an op divide by 1 where that test fails, as it may in an idle
/// lane.
void defuseDivision(IRBuilder &b, Operation *op);

/// Calls `visit` on `value` and all that it is computed from inside `block`,
/// and on the values from outside that those use. Where it returns false, goes
/// no further.
void walkSources(Value value, Block *block, function_ref<bool(Value)> visit);
bool dependsOn(Value value, Value source, Block *block);

/// Copies the ops of `block` that compute `value`, down to what `mapping`
/// holds.
Value cloneComputation(OpBuilder &b, Value value, Block *block,
                       IRMapping &mapping);

/// Folds the ops of `block` that compute `value` from `known` and from
/// constants. Returns null if something else is needed.
Attribute evaluate(Value value, Block *block, DenseMap<Value, Attribute> known);

/// Erases `op` if it is dead, and then what only it used.
void eraseIfDead(Operation *op);

} // namespace mlir::pool

#endif // POOL_LIB_SUPPORT_SCALARS_H
