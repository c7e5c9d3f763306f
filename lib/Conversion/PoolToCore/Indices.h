// The run-time check of the indices that an op is given.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_INDICES_H
#define POOL_LIB_CONVERSION_POOLTOCORE_INDICES_H

#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// Emits the check that each index of `op` is -1, or a position in a plane of
/// `indexed`. A plane consists of the adjacent dimensions `dims`. Returns the
/// number of elements in a plane.
Int checkIndices(IRBuilder &b, IndexedOpInterface op, Value indexed,
                 ArrayRef<int64_t> dims);

/// The scalar `index` as an i64.
Value widenIndex(IRBuilder &b, Value index);
/// The indices of `op` as i64, which the scatters take.
Value widenIndices(IRBuilder &b, IndexedOpInterface op);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_INDICES_H
