# Converts TOSA's poolings and Fourier transforms to the front ops.

add_pool_library(MLIRTosaToPool
  HEADERS pool/Conversion/Passes.h pool/Conversion/TosaToPool.h
  LINK MLIRPoolUtils
  MLIR MLIRPass MLIRTosaDialect)
