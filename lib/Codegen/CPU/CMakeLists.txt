# The core ops to vector code, and that to the LLVM dialect.

add_pool_passes(PoolCodegenCPU)
add_pool_library(MLIRPoolCodegenCPU
  HEADERS pool/Conversion/Passes.h
  LINK MLIRPoolCodegenCommon
  MLIR MLIRLLVMDialect)
