// Emits the prologue or the epilogue of a `pool.reduce_window` in place.

#ifndef POOL_LIB_DIALECT_UTILS_INLINEREGION_H
#define POOL_LIB_DIALECT_UTILS_INLINEREGION_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Emits the ops of `region` on `arguments`, and returns what they yield. If
/// the first argument is a vector, so is that, but an op whose operands are all
/// scalars stays scalar. `getPosition` stands in for `pool.position`.
Value inlineRegion(IRBuilder &b, Region &region, ValueRange arguments,
                   function_ref<Int(int64_t)> getPosition = nullptr);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_INLINEREGION_H
