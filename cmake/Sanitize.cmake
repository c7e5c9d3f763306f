# The flags for POOL_SANITIZE.

if(POOL_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread -gline-tables-only)
  add_link_options(-fsanitize=thread)
elseif(POOL_SANITIZE STREQUAL "address")
  # The checks of dynamic types fail on objects from an MLIR that was built without them.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only
    -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/SanitizerIgnoreList.txt)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # The runtime is a shared library, so that Python and other hosts can preload it.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
    -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET runtime PARENT_PATH runtime_folder)
  set(POOL_SANITIZER_LINK_OPTIONS ${sanitizers} -shared-libsan LINKER:-rpath,${runtime_folder})
  add_link_options(${POOL_SANITIZER_LINK_OPTIONS})
elseif(POOL_SANITIZE)
  message(FATAL_ERROR "POOL_SANITIZE must be address or thread, but is ${POOL_SANITIZE}")
endif()
