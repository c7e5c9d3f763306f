# Compiles a module to GPU kernels, as SPIR-V or Metal source, and the manifest that launches them.

add_pool_library(MLIRPoolBundle INTERNAL
  LINK MLIRPoolArtifact MLIRPoolPipelines
  MLIR MLIRGPUDialect MLIRIndexDialect MLIRSPIRVSerialization)

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(SPIRV_CROSS IMPORTED_TARGET spirv-cross-c-shared)
endif()
if(SPIRV_CROSS_FOUND)
  set_property(SOURCE Metal.cpp PROPERTY COMPILE_DEFINITIONS POOL_HAS_SPIRV_CROSS)
  target_link_libraries(MLIRPoolBundle PRIVATE PkgConfig::SPIRV_CROSS)
  set_property(GLOBAL APPEND PROPERTY POOL_FOUND_FEATURES metal)
else()
  message(STATUS "SPIRV-Cross was not found, so there will be no Metal output")
endif()
