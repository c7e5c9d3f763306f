# Assembles the package in build/python: the extension module, and links to the
# Python files, so that edits to those need no build.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/mlir_pool)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS Native.cpp)
target_compile_options(_native PRIVATE -O2 -Wall -Wextra)
target_link_libraries(_native PRIVATE PoolC)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS mlir_pool/*.py mlir_pool/*.pyi mlir_pool/py.typed)
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
