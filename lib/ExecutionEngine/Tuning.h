// What a tuner needs from the compiler: the schedules that each pooling of a
// source can take, and that source with some of them as attributes. The timing
// is left to the caller.
//
// The ops that may be poolings are numbered in the order of the source.

#ifndef POOL_LIB_EXECUTIONENGINE_TUNING_H
#define POOL_LIB_EXECUTIONENGINE_TUNING_H

#include "Codegen/GPU/GpuTarget.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

namespace mlir::pool {

/// Returns an object for each op that becomes a pooling in the function
/// `entry`: its `number`, `name` and `line`, and its `schedules`, the fastest
/// by the estimate first. Those are for `gpu`, or else for this CPU. Consumes
/// `module`.
FailureOr<llvm::json::Array> listSchedules(ModuleOp module, StringRef entry,
                                           std::optional<GpuTarget> gpu);

/// Gives each op the schedule at its number in `schedules`, unless that is
/// empty.
LogicalResult applySchedules(ModuleOp module, ArrayRef<StringRef> schedules);

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_TUNING_H
