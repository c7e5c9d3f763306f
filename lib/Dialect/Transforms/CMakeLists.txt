# Passes that stay in the dialect, and the ops' tiling and bufferization.

add_pool_library(MLIRPoolTransforms
  HEADERS pool/Dialect/Transforms/Bufferization.h pool/Dialect/Transforms/Passes.h
          pool/Dialect/Transforms/Tiling.h
  LINK MLIRPoolUtils
  MLIR MLIRFuncDialect MLIRPass MLIRTransformUtils)
