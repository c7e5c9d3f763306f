# The interpreter behind the `reference` target and `pool-run --check`. It runs whole functions
# without generating code, and calls the loops of MLIRPoolReference for the front ops.

add_pool_library(MLIRPoolInterpreter INTERNAL
  HEADERS pool-c/Pool.h # Declares PoolVerdict, the outcome of a check.
  LINK MLIRPoolCommonPipeline MLIRPoolReference ${CMAKE_DL_LIBS}
  MLIR MLIRComplexToStandard MLIRVectorTransforms)
