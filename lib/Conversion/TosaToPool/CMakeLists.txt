# TOSA's poolings and Fourier transforms to the front ops.

add_pool_library(MLIRTosaToPool
  HEADERS pool/Conversion/Passes.h
  LINK MLIRPoolUtils
  MLIR MLIRPass MLIRTosaDialect)
