// The run-time check of the indices that an op is given.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_INDICES_H
#define POOL_LIB_CONVERSION_POOLTOCORE_INDICES_H

#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// Requires each index of `op` to be -1, or in a plane of `indexed`, which has
/// the dimensions `dims`. Returns the size of that plane.
Int checkIndices(IRBuilder &b, IndexedOpInterface op, Value indexed,
                 ArrayRef<int64_t> dims);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_INDICES_H
