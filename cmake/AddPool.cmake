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
target_include_directories(PoolCompileOptions SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/lib)
target_compile_options(PoolCompileOptions INTERFACE
  -Wall -Wextra -Wno-unused-parameter -fno-exceptions
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  # Lets ccache reuse objects that were built with the precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(PoolPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(PoolPrecompiled PRIVATE PoolCompileOptions)
target_precompile_headers(PoolPrecompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

# Makes a library of the sources in this folder and below it. A folder that has its own
# CMakeLists.txt is a library of its own.
#
#   add_pool_library(<name>
#     [INTERNAL]                 It is not installed.
#     [HEADERS <header>...]      The public headers that it implements, as they are included.
#     [LINK <ours>...]
#     [MLIR <upstream's>...])
#
# utils/check_layers.py checks that its sources include only the headers of what it links.
function(add_pool_library name)
  cmake_parse_arguments(ARG INTERNAL "" "HEADERS;LINK;MLIR" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
  list(REMOVE_ITEM lists CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    file(GLOB_RECURSE others ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${others})
  endforeach()

  add_library(${name} STATIC ${sources})
  add_dependencies(${name} PoolGeneratedHeaders)
  target_precompile_headers(${name} REUSE_FROM PoolPrecompiled)
  target_link_libraries(${name}
    PRIVATE $<BUILD_INTERFACE:PoolCompileOptions> PUBLIC MLIRPoolHeaders ${ARG_LINK})
  if(POOL_STANDALONE)
    target_link_libraries(${name} PUBLIC $<BUILD_INTERFACE:PoolUpstreamArchives>)
  else()
    mlir_target_link_libraries(${name} PUBLIC MLIRIR ${ARG_MLIR})
    if(LLVM_LINK_LLVM_DYLIB)
      target_link_libraries(${name} PUBLIC LLVM)
    endif()
  endif()
  if(NOT ARG_INTERNAL)
    install(TARGETS ${name} EXPORT MLIRPoolTargets)
  endif()
  record_pool_layer(${name} HEADERS ${ARG_HEADERS} LINK ${ARG_LINK} MLIRIR ${ARG_MLIR})
endfunction()

# Generates Passes.h.inc from the Passes.td in this folder, with `register<name>Passes`.
function(add_pool_passes name)
  set(LLVM_TARGET_DEFINITIONS Passes.td)
  mlir_tablegen(Passes.h.inc -gen-pass-decls -name ${name})
  add_public_tablegen_target(${name}PassesIncGen)
  add_dependencies(PoolGeneratedHeaders ${name}PassesIncGen)
endfunction()
