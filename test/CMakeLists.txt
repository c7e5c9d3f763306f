configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_executable(pool-capi-test CAPI/run.c)
target_compile_options(pool-capi-test PRIVATE -std=c99 -pedantic -Wall -Wextra)
target_link_libraries(pool-capi-test PRIVATE PoolC)

add_executable(pool-threads-test CAPI/threads.c)
target_compile_options(pool-threads-test PRIVATE -Wall -Wextra)
target_link_libraries(pool-threads-test PRIVATE PoolRuntime PoolVulkan)

add_executable(pool-matcher-example ${PROJECT_SOURCE_DIR}/examples/matcher.cpp)
target_link_libraries(pool-matcher-example PRIVATE PoolCompileOptions MLIRPoolAnalysis)
mlir_target_link_libraries(pool-matcher-example PRIVATE MLIRParser MLIRRegisterAllDialects)

add_executable(pool-bundle-example ${PROJECT_SOURCE_DIR}/examples/run_bundle.c)
target_compile_options(pool-bundle-example PRIVATE -std=c99 -pedantic -Wall -Wextra)
target_link_libraries(pool-bundle-example PRIVATE PoolVulkan)

find_library(POOL_VULKAN_LOADER vulkan)
add_library(PoolFailingLoader MODULE Inputs/FailingLoader.c)
target_compile_definitions(PoolFailingLoader PRIVATE REAL_LOADER="${POOL_VULKAN_LOADER}")
target_link_libraries(PoolFailingLoader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(PoolFailingLoader PROPERTIES
  OUTPUT_NAME vulkan LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/failing-loader)
