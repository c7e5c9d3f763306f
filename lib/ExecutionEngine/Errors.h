// Errors with the fields that the C API gives its callers, so that they never
// have to search a message.

#ifndef POOL_LIB_EXECUTIONENGINE_ERRORS_H
#define POOL_LIB_EXECUTIONENGINE_ERRORS_H

#include "Target/Artifact/Source.h"
#include "pool-c/Pool.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// pool-c/Pool.h describes each field, at the function that reads it.
struct ErrorFields {
  PoolErrorKind kind;
  std::string message;
  ErrorCause cause;
  int64_t position = -1;
};

llvm::Error createError(ErrorFields fields);
/// An error that has no label, no line and no position.
llvm::Error createError(PoolErrorKind kind, const Twine &message);

/// Consumes `error`, which must be a failure, and returns its fields.
///
/// An error that `createError` did not make is the failure of running code. All
/// three targets report that as a bare message, because the `pool.check` op and
/// the manifest are stored formats with no room for more. The fields then come
/// from the form that docs/deploying.md gives such a message:
///
///   op at line L, column C: [label] detail
ErrorFields takeFields(llvm::Error error);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_ERRORS_H
