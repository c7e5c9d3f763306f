// What the schedules and the lowerings need to know about a GPU.

#ifndef POOL_LIB_CODEGEN_GPU_GPUTARGET_H
#define POOL_LIB_CODEGEN_GPU_GPUTARGET_H

#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

namespace mlir::pool {

/// The storage buffers that every Vulkan device lets a kernel bind.
inline constexpr int64_t kPortableBindings = 4;
/// The 32-bit scalars that a kernel may take. Vulkan promises 128 bytes of push
/// constants.
inline constexpr int64_t kMaxKernelScalars = 32;

/// The emitters know a GPU only through this. The default values apply to a
/// module without a `spirv.target_env`. They are what every Vulkan 1.2 device
/// has, plus subgroup arithmetic.
struct GpuTarget {
  bool hasInt64 = false;
  bool hasFloat64 = false;
  bool hasSubgroupArithmetic = true;
  /// Whether a thread can store 8 or 16 bits without an atomic, and compute on
  /// pairs of 16-bit numbers.
  bool hasNarrowTypes = false;
  /// The most threads in a workgroup.
  int64_t maxWorkgroupSize = 128;
  /// The most workgroup memory that a kernel may use.
  int64_t maxWorkgroupBytes = 16 << 10;
  /// The most buffers that a kernel may bind. A `spirv.target_env` cannot state
  /// this, so it reaches `--pool-bind-words` as an option.
  int64_t maxBindings = kPortableBindings;
  /// The most bytes in one of those, or 0 if that is unknown. It too reaches
  /// its pass as an option.
  int64_t maxBindingBytes = 0;
  /// If not 0, `gpu.shuffle` works within each aligned group of this many
  /// threads, and takes the place of subgroup arithmetic.
  int64_t shuffleWidth = 0;
  /// Whether `arith.maximumf` and `minimumf` are exact for NaN, for signed
  /// zeros and for subnormals.
  bool hasExactFloatMaxima = false;
  /// Whether the driver may end a thread's loops after some number of steps.
  bool limitsLoops = true;
  /// Whether the kernels become a bundle. Each of its buffers is row-major, and
  /// is padded to a whole vector. Its caller owns the results.
  bool isForBundle = true;

  /// Whether a kernel can store single bytes in workgroup memory, and load them
  /// as one vector. In SPIR-V, that memory has just one type.
  bool packsWorkgroupMemory() const { return hasNarrowTypes && !isForBundle; }

  /// The target that the option `target` of a pass on `op` names. Reports an
  /// error if there is none of that name.
  static FailureOr<GpuTarget> get(StringRef name, Operation *op);
  /// Reads the nearest `spirv.target_env` around `op`.
  static GpuTarget lookUp(Operation *op);
  /// The environment that kernels for this target are converted to SPIR-V in.
  spirv::TargetEnvAttr toAttr(MLIRContext *context) const;
  /// The target that has only the features of both, and the lower limits.
  GpuTarget intersect(const GpuTarget &other) const;
  /// All fields as text, for the key of a cache.
  std::string describe() const;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_GPU_GPUTARGET_H
