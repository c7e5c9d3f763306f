# The sanitizers' runtime is a shared library, so that Python and other hosts can preload it.

execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE POOL_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET POOL_SANITIZER_RUNTIME PARENT_PATH runtime_folder)

# The checks of dynamic types fail on objects from an MLIR that was built without them.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only
  -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/SanitizerIgnoreList.txt)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers} -shared-libsan LINKER:-rpath,${runtime_folder})
