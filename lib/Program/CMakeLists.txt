# What only a whole program needs: its import, its entry points, bufferization and tasks.

add_pool_passes(PoolProgram)
add_pool_library(MLIRPoolProgram
  LINK MLIRPoolToLinalg MLIRTosaToPool
  MLIR MLIRAffineTransforms MLIRLinalgTransforms MLIRLLVMDialect MLIRQuantTransforms
       MLIRTensorUtils)
