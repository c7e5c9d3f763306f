// The internal passes that emit the gpu dialect.

#ifndef POOL_CODEGEN_GPU_PASSES
#define POOL_CODEGEN_GPU_PASSES

include "mlir/Pass/PassBase.td"

def PoolToGpuPass : Pass<"pool-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Internal. Emits `gpu.launch` for core ops and elementwise ops on memrefs";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::pool::PoolDialect", "::mlir::scf::SCFDialect",
    "::mlir::spirv::SPIRVDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // POOL_CODEGEN_GPU_PASSES
