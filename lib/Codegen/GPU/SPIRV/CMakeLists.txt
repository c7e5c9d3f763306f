# Kernels in the gpu dialect to SPIR-V.

add_pool_passes(PoolCodegenSPIRV)
add_pool_library(MLIRPoolCodegenSPIRV
  LINK MLIRPoolCodegenGPU
  MLIR MLIRArithToSPIRV MLIRGPUToSPIRV MLIRMathToSPIRV MLIRMemRefToSPIRV MLIRSCFToSPIRV
       MLIRSCFTransforms MLIRVectorToSPIRV)
