# Runs whole functions around those loops, without generating code.

add_pool_library(MLIRPoolInterpreter INTERNAL
  HEADERS pool-c/Pool.h # For PoolVerdict, which it fills in.
  LINK MLIRPoolCommonPipeline MLIRPoolReference ${CMAKE_DL_LIBS}
  MLIR MLIRComplexToStandard MLIRVectorTransforms)
