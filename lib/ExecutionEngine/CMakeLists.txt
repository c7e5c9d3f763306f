# Compiles a module for this process, loads the artifact, and calls its functions.

llvm_map_components_to_libnames(linker ExecutionEngine Object RuntimeDyld)
add_pool_library(MLIRPoolExecutionEngine INTERNAL
  HEADERS pool-c/Pool.h
  LINK MLIRPoolArtifact MLIRPoolBundle MLIRPoolDialect MLIRPoolUtils MLIRPoolInterpreter MLIRPoolObjectFile PoolRuntime PoolVulkan
       ${CMAKE_DL_LIBS}
  MLIR ${linker})

# Tells the unit tests whether they can open a device.
get_property(found GLOBAL PROPERTY POOL_FOUND_FEATURES)
if(vulkan IN_LIST found)
  target_compile_definitions(MLIRPoolExecutionEngine INTERFACE POOL_HAS_VULKAN)
endif()
