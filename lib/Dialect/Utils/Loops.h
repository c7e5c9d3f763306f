// Structured control flow over `Int`s. Each helper emits no control flow where
// the constants decide it.

#ifndef POOL_LIB_DIALECT_UTILS_LOOPS_H
#define POOL_LIB_DIALECT_UTILS_LOOPS_H

#include "Dialect/IR/AttributeNames.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

using Values = SmallVector<Value, 2>;

/// for i in range step step: body(i)
void forEach(IRBuilder &b, Interval range, Int step,
             function_ref<void(Int)> body);

/// for i in range step step: state = body(i, state)
Values accumulate(IRBuilder &b, Interval range, Int step, ValueRange state,
                  function_ref<Values(Int, ValueRange)> body);

/// Covers `range` with calls of `body(first, count)`, where `count` is the
/// constant `lanes` in all but the last. With `mayOverlap`, the last call backs
/// up to be whole too where it can.
void forEachVector(IRBuilder &b, Interval range, int64_t lanes, bool mayOverlap,
                   function_ref<void(Int, Int)> body);

/// Like `forEachVector` on constant bounds, but `body` also learns whether its
/// block lies in `interior`. Blocks at the ends get code of their own, and so
/// constant positions.
void forEachBlock(IRBuilder &b, Interval range, int64_t step, Interval interior,
                  bool mayOverlap, function_ref<void(Int, Int, bool)> body);

/// if condition: body(true) else: body(false)
void specialize(IRBuilder &b, Bool condition, function_ref<void(bool)> body);

/// condition ? body(true) : body(false), which are of `types`.
Values choose(IRBuilder &b, Bool condition, TypeRange types,
              function_ref<Values(bool)> body);

/// if condition: body()
void when(IRBuilder &b, Bool condition, function_ref<void()> body);

/// Visits `0 .. count` in an `scf.forall` that the CPU back end may run on
/// threads. Items that move `bytesPerItem` each are grouped into tasks that are
/// worth a thread's while.
void forEachInParallel(IRBuilder &b, Int count, Int bytesPerItem,
                       function_ref<void(Int)> body);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_LOOPS_H
