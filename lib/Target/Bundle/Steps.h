// Writes a function's host code as the steps of a manifest.

#ifndef POOL_LIB_TARGET_BUNDLE_STEPS_H
#define POOL_LIB_TARGET_BUNDLE_STEPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::pool {

/// Reports any op that has no step. `kernels` numbers the `gpu.module`s by
/// name.
FailureOr<llvm::json::Object>
describeFunction(func::FuncOp function,
                 const llvm::StringMap<int64_t> &kernels);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_STEPS_H
