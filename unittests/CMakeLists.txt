# Unit tests of the C++ helpers, and of the public C++ API. lit runs them with its other tests.

find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest was not found, so there will be no unit tests")
  return()
endif()

# One program for all folders builds fastest.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT POOL_ENABLE_JIT)
  file(GLOB_RECURSE needing_jit ExecutionEngine/*.cpp)
  list(REMOVE_ITEM sources ${needing_jit})
endif()
# An executable has other flags than the precompiled header, so a library holds the sources.
add_library(PoolUnitTestObjects OBJECT ${sources})
target_precompile_headers(PoolUnitTestObjects REUSE_FROM PoolPrecompiled)
target_link_libraries(PoolUnitTestObjects PRIVATE PoolCompileOptions PUBLIC MLIRPoolPipelines
  $<TARGET_NAME_IF_EXISTS:MLIRPoolExecutionEngine> GTest::gtest_main)
add_executable(PoolUnitTests)
target_link_libraries(PoolUnitTests PRIVATE PoolUnitTestObjects)
mlir_target_link_libraries(PoolUnitTests PRIVATE
  MLIRParser MLIRRegisterAllDialects MLIRRegisterAllExtensions)
