# Converts the whole pool dialect to upstream's dialects.

add_pool_library(MLIRPoolToLinalg
  HEADERS pool/Conversion/Passes.h pool/Conversion/PoolToLinalg.h
  LINK MLIRLinalgToPool MLIRPoolCodegenCommon MLIRPoolToCore MLIRPoolTransforms
  MLIR MLIRControlFlowDialect MLIRTransforms)
