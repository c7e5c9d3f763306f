# Each library is all the sources in its folder. They depend on MLIR alone.

add_pool_library(MLIRPoolSupport Support
  MLIR MLIRArithDialect MLIRLinalgDialect MLIRSCFDialect MLIRVectorDialect)
add_pool_library(MLIRPoolTarget Target)
add_pool_library(MLIRPoolReference Reference)
add_pool_library(MLIRPoolDialect Dialect/IR
  LINK MLIRPoolReference MLIRPoolSupport
  MLIR MLIRBufferizationDialect MLIRMemRefDialect MLIRTensorDialect)
add_pool_library(MLIRPoolTransforms Dialect/Transforms
  LINK MLIRPoolDialect
  MLIR MLIRFuncDialect MLIRPass MLIRTosaDialect MLIRTransformUtils)
add_pool_library(MLIRPoolAnalysis Analysis
  LINK MLIRPoolDialect
  MLIR MLIRLinalgDialect)

add_pool_library(MLIRLinalgToPool Conversion/LinalgToPool
  LINK MLIRPoolAnalysis
  MLIR MLIRAffineToStandard MLIRPass)
add_pool_library(MLIRPoolToLinalg Conversion/PoolToLinalg
  LINK MLIRLinalgToPool MLIRPoolCallingConvention MLIRPoolLowering MLIRPoolToCore MLIRPoolTransforms
  MLIR MLIRTransforms)
add_pool_library(MLIRTosaToPool Conversion/TosaToPool
  LINK MLIRPoolDialect
  MLIR MLIRPass MLIRTosaDialect)
add_pool_library(MLIRPoolToTosa Conversion/PoolToTosa
  LINK MLIRPoolTransforms)
add_pool_library(MLIRPoolToCore Conversion/PoolToCore
  LINK MLIRPoolDialect
  MLIR MLIRMathDialect MLIRPass)
add_pool_library(MLIRPoolToVector Conversion/PoolToVector
  LINK MLIRPoolDialect MLIRPoolTarget
  MLIR MLIRLLVMDialect MLIRPass)
add_pool_library(MLIRPoolLowering Conversion/Lowering
  LINK MLIRPoolDialect
  MLIR MLIRArithTransforms MLIRBufferizationTransforms MLIRLinalgDialect MLIRLLVMDialect)
add_pool_library(MLIRPoolCallingConvention Conversion/CallingConvention
  LINK MLIRPoolDialect
  MLIR MLIRControlFlowDialect MLIRFuncDialect MLIRLLVMDialect MLIRTransformUtils)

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
  MLIR ${upstream_conversions} MLIRArithTransforms MLIRLinalgTransforms
       MLIRMathTransforms MLIRMemRefTransforms MLIRTosaTransforms)

if(NOT POOL_ENABLE_JIT)
  return()
endif()

# The runtime does not depend on LLVM.
find_package(TBB REQUIRED CONFIG)
add_library(PoolRuntime SHARED Runtime/Call.cpp Runtime/Threads.cpp)
target_include_directories(PoolRuntime PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_compile_options(PoolRuntime PRIVATE -O2 -Wall -Wextra)
target_link_libraries(PoolRuntime PRIVATE TBB::tbb)
set_target_properties(PoolRuntime PROPERTIES OUTPUT_NAME pool_runtime CXX_VISIBILITY_PRESET hidden)

if(MLIR_LINK_MLIR_DYLIB)
  set(upstream_jit MLIRExecutionEngineShared)
else()
  set(upstream_jit MLIRExecutionEngine)
endif()
add_pool_library(MLIRPoolExecutionEngine ExecutionEngine
  LINK MLIRPoolPipelines PoolRuntime ${upstream_jit}
  MLIR MLIRParser MLIRRegisterAllDialects MLIRRegisterAllExtensions)

add_library(PoolC SHARED CAPI/Pool.cpp)
add_dependencies(PoolC PoolGeneratedHeaders)
target_link_libraries(PoolC PUBLIC PoolRuntime PRIVATE MLIRPoolExecutionEngine PoolCompileOptions)
# The host may have its own copy of our passes.
target_link_options(PoolC PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(PoolC PROPERTIES OUTPUT_NAME pool CXX_VISIBILITY_PRESET hidden)
