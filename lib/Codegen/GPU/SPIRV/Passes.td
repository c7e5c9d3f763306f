// The internal passes on the way from the gpu dialect to SPIR-V.

#ifndef POOL_CODEGEN_GPU_SPIRV_PASSES
#define POOL_CODEGEN_GPU_SPIRV_PASSES

include "mlir/Pass/PassBase.td"

def LegalizeShadersPass : Pass<"pool-legalize-shaders"> {
  let summary = "Internal. Leaves a kernel only the types and ops that drivers get right";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def GpuToSpirvPass : Pass<"pool-gpu-to-spirv", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Internal. Adds a `spirv.module` with push constants to a `gpu.module`";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::spirv::SPIRVDialect"];
}

#endif // POOL_CODEGEN_GPU_SPIRV_PASSES
