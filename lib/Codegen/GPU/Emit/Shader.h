// A kernel launch, and what its threads can do.

#ifndef POOL_LIB_CODEGEN_GPU_EMIT_SHADER_H
#define POOL_LIB_CODEGEN_GPU_EMIT_SHADER_H

#include "Codegen/GPU/Emit/DeviceArray.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::pool::shader {

/// The threads in a workgroup, unless a schedule says otherwise.
inline constexpr int64_t kDefaultThreads = 128;

/// Kernels compute offsets in 32 bits, and these leave them room.
inline constexpr int64_t kMaxElements = 1 << 30;
inline constexpr int64_t kMaxGpuExtent = 1 << 28;

class Shader {
public:
  /// Launches `workgroups` of `threads`, each of which runs `body` and makes at
  /// most `loopSteps` loop iterations. The scalars that it uses from outside
  /// become push constants.
  static void launch(IRBuilder &b, Int workgroups, int64_t threads,
                     Int loopSteps, function_ref<void(Shader &)> body);
  /// Runs `body` in a thread of its own for each number below `count`.
  static void launchForEach(IRBuilder &b, Int count, int64_t threads,
                            Int loopSteps,
                            function_ref<void(Shader &, Int)> body);

  /// Fails the call if the device stops a thread before `loopSteps` iterations.
  static void checkLoopSteps(IRBuilder &b, Int loopSteps);
  /// Whether every device lets a thread make that many.
  static bool isShort(Int loopSteps);

  DeviceArray bind(Value memref, int64_t unit = 1);
  /// Workgroup memory for `count` elements of 32 bits or more.
  DeviceArray allocate(Type element, int64_t count);
  void barrier() { gpu::BarrierOp::create(b); }

  IRBuilder &b;
  Int workgroup;
  Int thread;

private:
  Shader(IRBuilder &b, gpu::LaunchOp op) : b(b), op(op) {}
  void lowerLoads();
  void passCapturesAsWords();

  gpu::LaunchOp op;
  DenseMap<std::pair<Value, Type>, Value> views;
};

/// Splits `number` into a position in a box of `sizes`, the last the fastest.
Extents delinearize(Int number, ArrayRef<Int> sizes);
Int linearize(ArrayRef<Int> position, ArrayRef<Int> sizes);

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_EMIT_SHADER_H
