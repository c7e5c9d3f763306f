# The ops, their verifiers and canonicalizations, and the formulas for sizes and windows.

add_pool_library(MLIRPoolDialect
  HEADERS pool/Dialect/IR/Evaluator.h pool/Dialect/IR/Geometry.h pool/Dialect/IR/Int.h
          pool/Dialect/IR/Pool.h
  MLIR MLIRArithDialect MLIRBufferizationDialect MLIRMemRefDialect MLIRTensorDialect)
