# Refuses a compiler of another family than the one that built MLIR.

if(TARGET MLIR AND NOT CMAKE_CROSSCOMPILING AND NOT POOL_TYPE_IDS_EXIT_STATUS STREQUAL "0")
  try_run(POOL_TYPE_IDS_EXIT_STATUS has_compiled
    ${PROJECT_BINARY_DIR}/CheckTypeIds ${CMAKE_CURRENT_LIST_DIR}/CheckTypeIds.cpp
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}"
    LINK_LIBRARIES MLIR LLVM)
  if(has_compiled AND POOL_TYPE_IDS_EXIT_STATUS STREQUAL "1")
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is of another family than the compiler that built "
      "MLIR, so their code would not work together. For Debian's MLIR, install clang-22 and set "
      "CXX=clang++-22.")
  endif()
endif()
