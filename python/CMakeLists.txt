# Assembles the package in build/python: the extension module, and links to the
# Python files, so that edits to those need no build. The install component
# `Python` is the content of the wheel.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/mlir_pool)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS Native.cpp)
target_compile_options(_native PRIVATE -O2 -Wall -Wextra)
target_link_libraries(_native PRIVATE PoolC)
set_target_properties(_native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "${origin};${origin}/../../lib")
install(TARGETS _native PoolC PoolRuntime PoolVulkan pool-opt pool-compile
  DESTINATION mlir_pool COMPONENT Python EXCLUDE_FROM_ALL)
if(POOL_NOTICES)
  install(DIRECTORY ${POOL_NOTICES}/ DESTINATION mlir_pool/notices COMPONENT Python EXCLUDE_FROM_ALL)
endif()

set(launcher ${CMAKE_CURRENT_SOURCE_DIR}/_mlir_pool_tools.py)
install(FILES ${launcher} DESTINATION . COMPONENT Python EXCLUDE_FROM_ALL)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${launcher} ${package}/../_mlir_pool_tools.py SYMBOLIC)
foreach(file bin/pool-opt bin/pool-compile lib/libpool_runtime${CMAKE_SHARED_LIBRARY_SUFFIX}
    lib/libpool_vulkan${CMAKE_SHARED_LIBRARY_SUFFIX})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ../../${file} ${package}/${name} SYMBOLIC)
endforeach()

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/mlir_pool)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${sources}
  ${sources}/*.py ${sources}/*.pyi ${sources}/py.typed)
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${sources}/${file} ${package}/${file} SYMBOLIC)
  install(FILES ${sources}/${file} DESTINATION mlir_pool/${folder} COMPONENT Python EXCLUDE_FROM_ALL)
endforeach()
