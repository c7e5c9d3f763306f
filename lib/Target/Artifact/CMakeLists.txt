# Source text, and what compiling it gives.

add_pool_library(MLIRPoolArtifact INTERNAL
  MLIR MLIRParser)
