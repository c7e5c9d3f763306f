// Compiles a module to a bundle: GPU kernels, and the manifest that says how to
// launch them. docs/gpu.md gives the format.

#ifndef POOL_LIB_TARGET_BUNDLE_BUNDLE_H
#define POOL_LIB_TARGET_BUNDLE_BUNDLE_H

#include "Codegen/GPU/GpuTarget.h"
#include "Target/Artifact/Artifact.h"
#include "mlir/IR/BuiltinOps.h"

#include <optional>

namespace mlir::pool {

enum class KernelLanguage { Spirv, Metal };

struct BundleOptions {
  KernelLanguage language = KernelLanguage::Spirv;
  /// The device that will run the bundle, if that is known. The kernels then
  /// use what it has, as far as a `spirv.target_env` on the module allows.
  std::optional<GpuTarget> device;
  /// Whether a remark explains each schedule.
  bool remarks = false;
};

/// Consumes `module`.
FailureOr<Artifact> compileToBundle(ModuleOp module,
                                    const BundleOptions &options);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_BUNDLE_H
