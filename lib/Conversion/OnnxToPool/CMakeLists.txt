# The internal ops that Python's ONNX backend writes, and their lowering to the front ops.

set(LLVM_TARGET_DEFINITIONS OnnxOps.td)
mlir_tablegen(OnnxDialect.h.inc -gen-dialect-decls)
mlir_tablegen(OnnxDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(OnnxOps.h.inc -gen-op-decls)
mlir_tablegen(OnnxOps.cpp.inc -gen-op-defs)
# This also makes the target that generates the files above.
add_pool_passes(PoolOnnx)

add_pool_library(MLIROnnxToPool
  LINK MLIRPoolUtils
  MLIR MLIRControlFlowDialect MLIRPass MLIRTransformUtils)
