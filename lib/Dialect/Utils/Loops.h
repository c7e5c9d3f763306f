// Emits `scf` loops and branches whose bounds and conditions are `Int`s and
// `Bool`s. Where those are constants that leave no choice, such as a loop of
// one iteration, a helper emits just the body.

#ifndef POOL_LIB_DIALECT_UTILS_LOOPS_H
#define POOL_LIB_DIALECT_UTILS_LOOPS_H

#include "Dialect/IR/AttributeNames.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

using Values = SmallVector<Value, 2>;

/// Emits a loop that runs `body(i)` for each `i` in `range`, in steps of
/// `step`.
void forEach(IRBuilder &b, Interval range, Int step,
             function_ref<void(Int)> body);

/// Like `forEach`, but each iteration does `state = body(i, state)`. Returns
/// the last state.
Values accumulate(IRBuilder &b, Interval range, Int step, ValueRange state,
                  function_ref<Values(Int, ValueRange)> body);

/// Cuts `range` into vectors of `lanes` elements, and emits `body(first,
/// count)` for them. Only the last may have a smaller `count`. With
/// `mayOverlap`, the last starts earlier so that it is whole too, and some
/// elements are done twice.
void forEachVector(IRBuilder &b, Interval range, int64_t lanes, bool mayOverlap,
                   function_ref<void(Int, Int)> body);

/// Like `forEachVector` for constant bounds and blocks of `step` elements. The
/// third argument of `body` says whether the block lies wholly in `interior`.
/// The blocks before and after the interior get their own copies of the body.
void forEachBlock(IRBuilder &b, Interval range, int64_t step, Interval interior,
                  bool mayOverlap, function_ref<void(Int, Int, bool)> body);

/// Emits `body(true)` for when `condition` holds, and `body(false)` for when it
/// does not.
void specialize(IRBuilder &b, Bool condition, function_ref<void(bool)> body);

/// Like `specialize`, for a `body` that gives values of `types`. Returns those
/// of the branch that is taken.
Values choose(IRBuilder &b, Bool condition, TypeRange types,
              function_ref<Values(bool)> body);

/// Emits `body()` so that it runs only if `condition` holds.
void when(IRBuilder &b, Bool condition, function_ref<void()> body);

/// Emits `body(i)` for each item `i` from 0 up to `count`, in an `scf.forall`
/// that may run on threads. `bytesPerItem` is the memory traffic of one item.
/// One iteration of the `scf.forall` takes enough items to be worth waking a
/// thread.
void forEachInParallel(IRBuilder &b, Int count, Int bytesPerItem,
                       function_ref<void(Int)> body);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_LOOPS_H
