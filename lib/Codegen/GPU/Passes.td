// The internal passes that emit the gpu dialect.

#ifndef POOL_CODEGEN_GPU_PASSES
#define POOL_CODEGEN_GPU_PASSES

include "mlir/Pass/PassBase.td"

def PoolToGpuPass : Pass<"pool-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Internal. Replaces core ops and elementwise ops on memrefs by `gpu.launch`";
  let description = [{
    Each `pool.reduce_window` becomes the kernel that its `pool.gpu_schedule`
    names, so `--pool-choose-gpu-schedule` must run first. The other core ops,
    elementwise linalg ops and `memref.copy` each have one fixed design. Any other
    linalg op is an error, and so is a memref that is not row-major.

    A kernel sees each buffer as a flat array of 32-bit words, through
    `pool.words`, and takes only i32 scalars from the host. It computes offsets in
    32 bits, so sizes have limits: a constant over a limit is an error, and a
    dynamic size gets a `pool.check` on the host.

    The pass also gives each returned memref an allocation of its own, and marks
    the arguments that a kernel writes to with `pool.written`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect",
    "::mlir::spirv::SPIRVDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // POOL_CODEGEN_GPU_PASSES
