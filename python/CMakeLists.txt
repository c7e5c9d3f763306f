# Assembles the package in build/python: the extension module, and links to the
# Python files, so that edits to those need no build. The install component
# `Python` is the content of the wheel.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/mlir_pool)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS Native.cpp)
target_compile_options(_native PRIVATE -O2 -Wall -Wextra)
target_link_libraries(_native PRIVATE PoolC)
set_target_properties(_native PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "${origin};${origin}/../../lib")
install(TARGETS _native PoolC PoolRuntime PoolVulkan
  DESTINATION mlir_pool COMPONENT Python EXCLUDE_FROM_ALL)

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/mlir_pool)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${sources}
  ${sources}/*.py ${sources}/*.pyi ${sources}/py.typed)
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${sources}/${file} ${package}/${file} SYMBOLIC)
  install(FILES ${sources}/${file} DESTINATION mlir_pool/${folder} COMPONENT Python EXCLUDE_FROM_ALL)
endforeach()
