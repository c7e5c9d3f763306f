# Helpers that give every C++ target the same flags and precompiled header.

# MLIRConfig.cmake does not say how MLIR itself was linked.
if(TARGET MLIR)
  set(MLIR_LINK_MLIR_DYLIB ON)
endif()

# TableGen takes its search path from the directory's properties.
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

# What users of the libraries need. The package adds MLIR's folders to an install.
add_library(MLIRPoolHeaders INTERFACE)
set(folders ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_include_directories(MLIRPoolHeaders INTERFACE
  "$<BUILD_INTERFACE:${folders}>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(MLIRPoolHeaders INTERFACE cxx_std_17)
target_link_options(MLIRPoolHeaders INTERFACE ${POOL_SANITIZER_LINK_OPTIONS})
install(TARGETS MLIRPoolHeaders EXPORT MLIRPoolTargets)

add_library(PoolCompileOptions INTERFACE)
target_include_directories(PoolCompileOptions INTERFACE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(PoolCompileOptions INTERFACE
  -Wall -Wextra -Wno-unused-parameter -fno-exceptions
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  # Lets ccache reuse objects that were built with the precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(PoolPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(PoolPrecompiled PRIVATE PoolCompileOptions)
target_precompile_headers(PoolPrecompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

# add_pool_library(<name> <folder> [INTERNAL] [LINK <ours>...] [MLIR <upstream's>...])
# An internal library is not installed.
function(add_pool_library name folder)
  cmake_parse_arguments(ARG INTERNAL "" "LINK;MLIR" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  add_dependencies(${name} PoolGeneratedHeaders)
  target_precompile_headers(${name} REUSE_FROM PoolPrecompiled)
  target_link_libraries(${name}
    PRIVATE $<BUILD_INTERFACE:PoolCompileOptions> PUBLIC MLIRPoolHeaders ${ARG_LINK})
  mlir_target_link_libraries(${name} PUBLIC MLIRIR ${ARG_MLIR})
  if(LLVM_LINK_LLVM_DYLIB)
    target_link_libraries(${name} PUBLIC LLVM)
  endif()
  if(NOT ARG_INTERNAL)
    install(TARGETS ${name} EXPORT MLIRPoolTargets)
  endif()
endfunction()
