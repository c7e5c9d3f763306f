// Writes the host code of a function, which computes sizes, checks them,
// allocates buffers and launches kernels, as the steps of a manifest.

#ifndef POOL_LIB_TARGET_BUNDLE_STEPS_H
#define POOL_LIB_TARGET_BUNDLE_STEPS_H

#include "Target/Artifact/Artifact.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::pool {

/// Returns the entry of `function` in the manifest, or reports an op that a
/// manifest cannot express. `kernels` maps the name of each `gpu.module` to its
/// position in the manifest's list of kernels.
FailureOr<llvm::json::Object>
describeFunction(func::FuncOp function, const FunctionSignature &signature,
                 const llvm::StringMap<int64_t> &kernels);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_STEPS_H
