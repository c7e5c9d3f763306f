# Finds out whether the compiler is of the family that built MLIR.

if(TARGET MLIR AND NOT CMAKE_CROSSCOMPILING AND NOT POOL_TYPE_IDS_EXIT_STATUS STREQUAL "0")
  # Where its symbols are visible, code may get by on those of MLIR's library. The JIT's are not.
  try_run(POOL_TYPE_IDS_EXIT_STATUS has_compiled
    ${PROJECT_BINARY_DIR}/CheckTypeIds ${CMAKE_CURRENT_LIST_DIR}/CheckTypeIds.cpp
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}"
    COMPILE_DEFINITIONS -fvisibility=hidden
    LINK_LIBRARIES MLIR LLVM)
  if(has_compiled AND POOL_TYPE_IDS_EXIT_STATUS STREQUAL "1")
    set(severity WARNING)
    if(POOL_ENABLE_JIT)
      set(severity FATAL_ERROR)
    endif()
    message(${severity} "Wrong compiler: ${CMAKE_CXX_COMPILER} is not of the family that built "
      "MLIR, so its code may not recognize the traits of ops. For Debian's MLIR, install clang-22 "
      "and set CXX=clang++-22.")
  endif()
endif()
