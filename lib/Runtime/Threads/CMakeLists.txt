# The thread pool, and the errors and scratch memory of a call.

find_package(TBB REQUIRED CONFIG)
add_library(PoolRuntime SHARED Call.cpp Threads.cpp)
target_include_directories(PoolRuntime PUBLIC ${c_headers} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(PoolRuntime PRIVATE -O2 -Wall -Wextra)
target_link_libraries(PoolRuntime PRIVATE PoolRuntimeConventions TBB::tbb)
# oneTBB's worker threads outlive a `dlclose` of this library, so it must never be unloaded.
target_link_options(PoolRuntime PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
set_target_properties(PoolRuntime PROPERTIES OUTPUT_NAME pool_runtime CXX_VISIBILITY_PRESET hidden)
install(TARGETS PoolRuntime EXPORT MLIRPoolTargets)
record_pool_layer(PoolRuntime HEADERS pool-c/Runtime.h LINK PoolRuntimeConventions)
