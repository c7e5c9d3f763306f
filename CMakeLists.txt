cmake_minimum_required(VERSION 3.22)

# Debian's MLIR is built with clang. See cmake/CheckTypeIds.cpp for why that matters.
# Under pip, CXX is merely Python's compiler.
if(NOT CMAKE_CXX_COMPILER AND (SKBUILD OR NOT DEFINED ENV{CXX}))
  find_program(POOL_CLANG clang++ HINTS $ENV{LLVM_PREFIX} /usr/lib/llvm-22 PATH_SUFFIXES bin)
  if(POOL_CLANG)
    set(CMAKE_CXX_COMPILER ${POOL_CLANG})
  endif()
endif()
project(mlir-pool VERSION 0.1.0 LANGUAGES C CXX)

option(POOL_ENABLE_JIT "Build the runtime, the JIT and the C API (needs oneTBB)" ON)
option(POOL_ENABLE_VULKAN "Build the Vulkan runtime, if its headers are found" ON)
option(POOL_ENABLE_PYTHON "Build the Python module (needs the JIT and nanobind)" ${PROJECT_IS_TOP_LEVEL})
option(POOL_ENABLE_TESTS "Configure the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# An install can be moved, since its files find one another by relative paths.
include(GNUInstallDirs)
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set(CMAKE_INSTALL_RPATH ${origin} ${origin}/../lib ${origin}/../${CMAKE_INSTALL_LIBDIR})
# Otherwise CMake pads the path with empty entries, which mean the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(MLIR CONFIG HINTS $ENV{LLVM_PREFIX} /usr/lib/llvm-22)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "mlir-pool needs MLIR 22. On Debian, install libmlir-22-dev, mlir-22-tools "
    "and llvm-22-dev; otherwise set MLIR_DIR, or LLVM_PREFIX in the environment.")
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "mlir-pool needs MLIR 22, found ${LLVM_VERSION} in ${MLIR_DIR}")
endif()
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/cmake)
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(CheckTypeIds)
include(AddPool)

add_subdirectory(include/pool)
add_subdirectory(lib)
add_subdirectory(tools)
include(InstallPool)
if(POOL_ENABLE_JIT AND POOL_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
if(POOL_ENABLE_JIT AND POOL_ENABLE_TESTS)
  add_subdirectory(test)
endif()
