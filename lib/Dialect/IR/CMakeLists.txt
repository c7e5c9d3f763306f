# The ops, their verifiers and canonicalizations, and the formulas for sizes and windows.

# This takes long to compile, so it does not wait for the precompiled header.
add_pool_library(MLIRPoolDialect NO_PRECOMPILED_HEADER
  HEADERS pool/Dialect/IR/Evaluator.h pool/Dialect/IR/Geometry.h pool/Dialect/IR/Int.h
          pool/Dialect/IR/Pool.h
  MLIR MLIRArithDialect MLIRBufferizationDialect MLIRMemRefDialect MLIRTensorDialect)
