# Loads compiled code into this process, and calls it.

if(MLIR_LINK_MLIR_DYLIB)
  set(upstream_jit MLIRExecutionEngineShared)
else()
  set(upstream_jit MLIRExecutionEngine)
endif()
add_pool_library(MLIRPoolExecutionEngine INTERNAL
  HEADERS pool-c/Pool.h
  LINK MLIRPoolArtifact MLIRPoolBundle MLIRPoolInterpreter MLIRPoolObjectFile MLIRPoolPipelines
       PoolRuntime PoolVulkan ${upstream_jit}
  MLIR MLIRRegisterAllDialects MLIRRegisterAllExtensions)
