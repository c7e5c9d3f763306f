# The whole dialect to upstream's dialects.

add_pool_library(MLIRPoolToLinalg
  HEADERS pool/Conversion/Passes.h
  LINK MLIRLinalgToPool MLIRPoolCodegenCommon MLIRPoolToCore MLIRPoolTransforms
  MLIR MLIRTransforms)
