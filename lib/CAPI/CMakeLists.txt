# The JIT's C API, as a shared library.

add_library(PoolC SHARED Pool.cpp)
add_dependencies(PoolC PoolGeneratedHeaders)
target_link_libraries(PoolC PUBLIC PoolRuntime PRIVATE MLIRPoolExecutionEngine PoolCompileOptions)
# The host may have its own copy of our passes. The cache on disk needs a build ID.
target_link_options(PoolC PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,--build-id=sha1>")
if(POOL_STANDALONE)
  link_upstream_archives(PoolC)
endif()
set_target_properties(PoolC PROPERTIES OUTPUT_NAME pool CXX_VISIBILITY_PRESET hidden)
install(TARGETS PoolC EXPORT MLIRPoolTargets)
record_pool_layer(PoolC HEADERS pool-c/Pool.h LINK MLIRPoolExecutionEngine)
