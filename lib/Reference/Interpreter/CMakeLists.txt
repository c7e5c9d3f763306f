# Runs whole functions around those loops, without generating code.

add_pool_library(MLIRPoolInterpreter INTERNAL
  LINK MLIRPoolCommonPipeline MLIRPoolReference ${CMAKE_DL_LIBS}
  MLIR MLIRComplexToStandard MLIRVectorTransforms)
