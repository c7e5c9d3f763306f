// What the guest passes for CPUs and for GPUs share. They never run a pass on
// the host's IR, which would fold and move the host's ops. They convert the
// poolings where they stand, and then compile each kernel in isolation.

#ifndef POOL_LIB_GUEST_DRIVER_H
#define POOL_LIB_GUEST_DRIVER_H

#include "Codegen/Common/AssumedStrides.h"
#include "Conversion/PoolToCore/Patterns.h"
#include "Guest/Selection.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::pool::guest {

/// What differs between the guest passes.
struct Backend {
  /// Adds the passes that take one core op on memrefs to upstream's dialects.
  std::function<void(OpPassManager &)> addKernelPasses;
  /// Fits the result of those passes to upstream's lowerings.
  void (*fitToStockPasses)(scf::ExecuteRegionOp kernel);
  BufferRules bufferRules;
  /// As the option of `--pool-to-core`.
  GatherFor gatherFor = GatherFor::None;
};

/// The options that both passes have. Passes.td describes them.
struct Options {
  bool fuse;
  StringRef onFailure;
  bool remarks;
};

/// Lowers just `poolings`, and returns the `scf.execute_region` of each kernel.
FailureOr<SmallVector<Operation *>>
lowerPoolings(RewriterBase &host, ArrayRef<Operation *> poolings,
              const Selection &selection, const Options &options,
              const Backend &backend);

/// Does the whole work of a guest pass on `root`. `runPipeline` is that of the
/// pass.
LogicalResult
runGuestPass(Operation *root, const Selection &selection,
             const Options &options, const Backend &backend,
             function_ref<LogicalResult(OpPassManager &)> runPipeline);

/// Adds the dialects whose ops a guest pass with `backend` creates.
void insertDialects(DialectRegistry &registry, const Backend &backend);

} // namespace mlir::pool::guest

#endif // POOL_LIB_GUEST_DRIVER_H
