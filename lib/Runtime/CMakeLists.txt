# The runtimes, which compiled code needs. They do not depend on LLVM.

add_subdirectory(Conventions)

if(POOL_ENABLE_JIT)
  set(c_headers
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  add_subdirectory(Threads)
  add_subdirectory(Manifest)
  add_subdirectory(Vulkan)
endif()
