// Kernels, and the manifest that says how to launch them. docs/gpu.md gives the
// format.

#ifndef POOL_LIB_TARGET_BUNDLE_BUNDLE_H
#define POOL_LIB_TARGET_BUNDLE_BUNDLE_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace mlir::pool {

enum class BundleTarget { Spirv, Metal };

struct Bundle {
  struct File {
    std::string name;
    std::string contents;
  };

  /// Packs a module that `--pool-lower-to-spirv` has lowered.
  static FailureOr<Bundle> create(ModuleOp module, BundleTarget target);

  std::string manifest;
  /// In the manifest's order.
  std::vector<File> kernels;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_BUNDLE_H
