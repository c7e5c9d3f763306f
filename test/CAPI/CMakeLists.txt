# The programs that test the C API and the runtimes.

add_executable(pool-capi-test run.c)
target_compile_options(pool-capi-test PRIVATE -std=c99 -pedantic -Wall -Wextra)
target_link_libraries(pool-capi-test PRIVATE PoolC)

add_executable(pool-errors-test errors.c)
target_compile_options(pool-errors-test PRIVATE -std=c99 -pedantic -Wall -Wextra)
target_link_libraries(pool-errors-test PRIVATE PoolC)

add_executable(pool-threads-test threads.c)
target_compile_options(pool-threads-test PRIVATE -Wall -Wextra)
target_link_libraries(pool-threads-test PRIVATE PoolRuntime PoolVulkan)

add_executable(pool-bundle-example ${PROJECT_SOURCE_DIR}/examples/run_bundle.c)
target_compile_options(pool-bundle-example PRIVATE -std=c99 -pedantic -Wall -Wextra)
target_link_libraries(pool-bundle-example PRIVATE PoolVulkan)

find_library(POOL_VULKAN_LOADER vulkan)
add_library(PoolFailingLoader MODULE ../Inputs/FailingLoader.c)
target_compile_definitions(PoolFailingLoader PRIVATE REAL_LOADER="${POOL_VULKAN_LOADER}")
target_link_libraries(PoolFailingLoader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(PoolFailingLoader PROPERTIES
  OUTPUT_NAME vulkan LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/failing-loader)
