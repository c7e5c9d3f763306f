// Checks the arrays of a call against the function's signature. Compiled code
// trusts its caller, so these checks come before it on every target.

#ifndef POOL_LIB_EXECUTIONENGINE_ARRAYCHECKS_H
#define POOL_LIB_EXECUTIONENGINE_ARRAYCHECKS_H

#include "Target/Artifact/Artifact.h"
#include "pool-c/Array.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

inline ArrayRef<int64_t> getSizes(const PoolArray &array) {
  return {array.sizes, static_cast<size_t>(array.rank)};
}

/// Checks the number of `arguments`, the type, sizes and alignment of each, and
/// that a memref, which may be written, overlaps only other memrefs.
llvm::Error checkArguments(const FunctionSignature &function,
                           ArrayRef<PoolArray> arguments);

/// Checks that `array` can be the argument at `position`, and has `sizes`.
llvm::Error checkArgument(const FunctionSignature &function, size_t position,
                          ArrayRef<int64_t> sizes, const PoolArray &array);

/// Checks that `results` can take the function's results, whose sizes are
/// listed one after another in `sizes`, and that they overlap no other array.
/// `arguments` must have passed `checkArguments`.
llvm::Error checkResults(const FunctionSignature &function,
                         ArrayRef<PoolArray> arguments,
                         ArrayRef<PoolArray> results, ArrayRef<int64_t> sizes);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_ARRAYCHECKS_H
