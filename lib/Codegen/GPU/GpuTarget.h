// What the schedules and the lowerings need to know about a GPU.

#ifndef POOL_LIB_CODEGEN_GPU_GPUTARGET_H
#define POOL_LIB_CODEGEN_GPU_GPUTARGET_H

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

namespace mlir::pool {

/// The defaults are those of a module without a `spirv.target_env`: what Vulkan
/// 1.2 promises, and subgroup arithmetic.
struct GpuTarget {
  bool hasInt64 = false;
  bool hasFloat64 = false;
  bool hasSubgroupArithmetic = true;
  int64_t maxWorkgroupSize = 128;
  int64_t maxWorkgroupBytes = 16 << 10;

  /// Reads the nearest `spirv.target_env` around `op`.
  static GpuTarget lookUp(Operation *op);
  spirv::TargetEnvAttr toAttr(MLIRContext *context) const;
  /// What both targets have.
  GpuTarget intersect(const GpuTarget &other) const;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_GPU_GPUTARGET_H
