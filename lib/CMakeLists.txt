# Each library is all the sources in its folder. They depend on MLIR alone.

add_pool_library(MLIRPoolSupport Support
  MLIR MLIRAffineDialect MLIRArithDialect MLIRIndexDialect MLIRLinalgDialect MLIRParser
       MLIRSCFDialect MLIRVectorDialect)
add_pool_library(MLIRPoolTarget Target
  MLIR MLIRSPIRVDialect)
add_pool_library(MLIRPoolReference Reference)
add_pool_library(MLIRPoolDialect Dialect/IR
  LINK MLIRPoolReference MLIRPoolSupport
  MLIR MLIRBufferizationDialect MLIRMemRefDialect MLIRTensorDialect)
add_pool_library(MLIRPoolTransforms Dialect/Transforms
  LINK MLIRPoolDialect
  MLIR MLIRFuncDialect MLIRPass MLIRTosaDialect MLIRTransformUtils)
add_pool_library(MLIRPoolAnalysis Analysis
  LINK MLIRPoolDialect
  MLIR MLIRAnalysis MLIRLinalgDialect)

add_pool_library(MLIRLinalgToPool Conversion/LinalgToPool
  LINK MLIRPoolAnalysis
  MLIR MLIRAffineToStandard MLIRPass)
add_pool_library(MLIRPoolToLinalg Conversion/PoolToLinalg
  LINK MLIRLinalgToPool MLIRPoolCallingConvention MLIRPoolLowering MLIRPoolNest MLIRPoolToCore
       MLIRPoolTransforms
  MLIR MLIRTransforms)
add_pool_library(MLIRTosaToPool Conversion/TosaToPool
  LINK MLIRPoolDialect
  MLIR MLIRPass MLIRTosaDialect)
add_pool_library(MLIRPoolToTosa Conversion/PoolToTosa
  LINK MLIRPoolTransforms)
add_pool_library(MLIRPoolToCore Conversion/PoolToCore
  LINK MLIRPoolDialect
  MLIR MLIRMathDialect MLIRPass)
add_pool_library(MLIRPoolNest Conversion/Nest
  LINK MLIRPoolDialect)
add_pool_library(MLIRPoolSpectral Conversion/Spectral
  LINK MLIRPoolDialect
  MLIR MLIRBufferizationTransforms)
add_pool_library(MLIRPoolToGpu Conversion/PoolToGpu
  LINK MLIRPoolNest MLIRPoolSpectral MLIRPoolTarget
  MLIR MLIRAffineUtils MLIRGPUDialect MLIRGPUUtils MLIRMemRefUtils MLIRPass MLIRTransformUtils)
add_pool_library(MLIRPoolGpuToSpirv Conversion/GpuToSpirv
  LINK MLIRPoolDialect MLIRPoolTarget
  MLIR MLIRArithToSPIRV MLIRArithTransforms MLIRGPUToSPIRV MLIRMathToSPIRV MLIRMemRefToSPIRV
       MLIRSCFToSPIRV MLIRSCFTransforms MLIRVectorToSPIRV)
add_pool_library(MLIRPoolToVector Conversion/PoolToVector
  LINK MLIRPoolNest MLIRPoolSpectral MLIRPoolTarget
  MLIR MLIRLLVMDialect MLIRPass)
add_pool_library(MLIRPoolLowering Conversion/Lowering
  LINK MLIRPoolDialect
  MLIR MLIRAffineToStandard MLIRAffineTransforms MLIRAnalysis MLIRArithTransforms
       MLIRBufferizationTransforms MLIRLinalgTransforms MLIRLLVMDialect MLIRTensorUtils)
add_pool_library(MLIRPoolCallingConvention Conversion/CallingConvention
  LINK MLIRPoolDialect
  MLIR MLIRAffineDialect MLIRControlFlowDialect MLIRFuncDialect MLIRLinalgDialect MLIRLLVMDialect
       MLIRTransforms)

add_pool_library(MLIRPoolTransformOps Dialect/TransformOps
  LINK MLIRLinalgToPool
  MLIR MLIRTransformDialect)
# Upstream's header calls checks that a library without assertions lacks.
if(NOT LLVM_ENABLE_ASSERTIONS)
  target_compile_definitions(MLIRPoolTransformOps PRIVATE NDEBUG)
  set_target_properties(MLIRPoolTransformOps PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

get_property(upstream_conversions GLOBAL PROPERTY MLIR_CONVERSION_LIBS)
add_pool_library(MLIRPoolPipelines Pipelines
  LINK MLIRPoolToLinalg MLIRPoolToTosa MLIRPoolToVector MLIRPoolTransformOps MLIRTosaToPool
       MLIRPoolToGpu MLIRPoolGpuToSpirv
  MLIR ${upstream_conversions} MLIRArithTransforms MLIRGPUTransforms MLIRLinalgTransforms
       MLIRMathTransforms MLIRMemRefTransforms MLIRSPIRVTransforms MLIRTosaTransforms)

llvm_map_components_to_libnames(llvm_ir Core TransformUtils)
add_pool_library(MLIRPoolNarrowFloats NarrowFloats INTERNAL
  MLIR ${llvm_ir})

llvm_map_components_to_libnames(back_ends
  AllTargetsAsmParsers AllTargetsCodeGens AllTargetsDescs AllTargetsInfos AsmParser ipo Linker)
add_pool_library(MLIRPoolObjectFile ObjectFile INTERNAL
  LINK MLIRPoolNarrowFloats MLIRPoolPipelines
  MLIR ${back_ends} MLIRBuiltinToLLVMIRTranslation MLIRExecutionEngineUtils
       MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport)

add_pool_library(MLIRPoolBundle Bundle INTERNAL
  LINK MLIRPoolCallingConvention
  MLIR MLIRGPUDialect MLIRIndexDialect MLIRSPIRVSerialization)
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(SPIRV_CROSS IMPORTED_TARGET spirv-cross-c-shared)
endif()
if(SPIRV_CROSS_FOUND)
  set_property(SOURCE Bundle/Metal.cpp PROPERTY COMPILE_DEFINITIONS POOL_HAS_SPIRV_CROSS)
  target_link_libraries(MLIRPoolBundle PRIVATE PkgConfig::SPIRV_CROSS)
else()
  message(STATUS "SPIRV-Cross was not found, so there will be no Metal output")
endif()

if(NOT POOL_ENABLE_JIT)
  return()
endif()

# The runtime does not depend on LLVM.
find_package(TBB REQUIRED CONFIG)
add_library(PoolRuntime SHARED Runtime/Call.cpp Runtime/Threads.cpp)
set(c_headers
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(PoolRuntime PUBLIC ${c_headers} PRIVATE .)
target_compile_options(PoolRuntime PRIVATE -O2 -Wall -Wextra)
target_link_libraries(PoolRuntime PRIVATE TBB::tbb)
# Its workers outlive a `dlclose`, so their code must too.
target_link_options(PoolRuntime PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
set_target_properties(PoolRuntime PROPERTIES OUTPUT_NAME pool_runtime CXX_VISIBILITY_PRESET hidden)

# Nor does the one for Vulkan, which needs only headers to build.
find_path(POOL_VULKAN_INCLUDE_DIR vulkan/vulkan_raii.hpp HINTS $ENV{VULKAN_SDK}/include)
find_package(nlohmann_json CONFIG QUIET)
if(POOL_ENABLE_VULKAN AND POOL_VULKAN_INCLUDE_DIR AND nlohmann_json_FOUND)
  file(GLOB vulkan_sources CONFIGURE_DEPENDS Runtime/Vulkan/*.cpp)
  add_library(PoolVulkan SHARED ${vulkan_sources})
  target_include_directories(PoolVulkan SYSTEM PRIVATE ${POOL_VULKAN_INCLUDE_DIR})
  target_precompile_headers(PoolVulkan PRIVATE <nlohmann/json.hpp> <vulkan/vulkan_raii.hpp>)
  target_compile_options(PoolVulkan PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_link_libraries(PoolVulkan PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
else()
  message(STATUS "Vulkan is off, or its headers or nlohmann_json were not found")
  add_library(PoolVulkan SHARED Runtime/NoVulkan.cpp)
endif()
target_include_directories(PoolVulkan PUBLIC ${c_headers} PRIVATE .)
target_compile_options(PoolVulkan PRIVATE -O1 -Wall -Wextra -Wno-unused-parameter)
set_target_properties(PoolVulkan PROPERTIES OUTPUT_NAME pool_vulkan CXX_VISIBILITY_PRESET hidden)

add_pool_library(MLIRPoolInterpreter Interpreter INTERNAL
  LINK MLIRPoolPipelines ${CMAKE_DL_LIBS}
  MLIR MLIRVectorTransforms)

if(MLIR_LINK_MLIR_DYLIB)
  set(upstream_jit MLIRExecutionEngineShared)
else()
  set(upstream_jit MLIRExecutionEngine)
endif()
add_pool_library(MLIRPoolExecutionEngine ExecutionEngine INTERNAL
  LINK MLIRPoolBundle MLIRPoolInterpreter MLIRPoolNarrowFloats MLIRPoolPipelines PoolRuntime
       PoolVulkan ${upstream_jit}
  MLIR MLIRRegisterAllDialects MLIRRegisterAllExtensions)

add_library(PoolC SHARED CAPI/Pool.cpp)
add_dependencies(PoolC PoolGeneratedHeaders)
target_link_libraries(PoolC PUBLIC PoolRuntime PRIVATE MLIRPoolExecutionEngine PoolCompileOptions)
# The host may have its own copy of our passes.
target_link_options(PoolC PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(PoolC PROPERTIES OUTPUT_NAME pool CXX_VISIBILITY_PRESET hidden)

install(TARGETS PoolC PoolRuntime PoolVulkan EXPORT MLIRPoolTargets)
