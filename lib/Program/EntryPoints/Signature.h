// What a caller must know of a function's arguments and results.

#ifndef POOL_LIB_PROGRAM_ENTRYPOINTS_SIGNATURE_H
#define POOL_LIB_PROGRAM_ENTRYPOINTS_SIGNATURE_H

#include "Dialect/IR/AttributeNames.h"
#include "mlir/IR/TypeRange.h"
#include "pool-c/Array.h"

#include <string>
#include <vector>

namespace mlir::pool {

/// An argument or a result.
struct Parameter {
  PoolKind kind;
  std::string elementType;
  size_t elementBytes;
  /// -1 where only the run time knows.
  SmallVector<int64_t> sizes;
};

/// As in "1x?x4xf32".
std::string spellArray(ArrayRef<int64_t> sizes, StringRef elementType);

/// For types that `verifyCallable` accepts.
std::vector<Parameter> describeParameters(TypeRange types);

} // namespace mlir::pool

#endif // POOL_LIB_PROGRAM_ENTRYPOINTS_SIGNATURE_H
