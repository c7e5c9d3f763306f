# Converts TOSA's poolings, Fourier transforms and shape ops to the pool dialect.

set(LLVM_TARGET_DEFINITIONS StandInOps.td)
mlir_tablegen(StandInOps.h.inc -gen-op-decls)
mlir_tablegen(StandInOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(PoolTosaStandInOpsIncGen)
add_dependencies(PoolGeneratedHeaders PoolTosaStandInOpsIncGen)

add_pool_library(MLIRTosaToPool
  HEADERS pool/Conversion/Passes.h pool/Conversion/TosaToPool.h
  LINK MLIRPoolUtils
  MLIR MLIRPass MLIRQuantDialect MLIRTosaDialect MLIRTransformUtils)
