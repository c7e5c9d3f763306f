# Converts the front ops to the core ops.

add_pool_library(MLIRPoolToCore
  HEADERS pool/Conversion/Passes.h pool/Conversion/PoolToCore.h
  LINK MLIRPoolUtils
  MLIR MLIRMathDialect MLIRPass)
