# pool_tablegen(<input> <output stem> <generator> [<flags>...])
macro(pool_tablegen input stem generator)
  set(LLVM_TARGET_DEFINITIONS ${input})
  mlir_tablegen(${stem}.h.inc -gen-${generator}-decls ${ARGN})
  mlir_tablegen(${stem}.cpp.inc -gen-${generator}-defs ${ARGN})
endmacro()

foreach(folder Dialect/IR Dialect/Transforms Conversion)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()

pool_tablegen(Dialect/IR/PoolBase.td Dialect/IR/PoolDialect dialect)
pool_tablegen(Dialect/IR/PoolBase.td Dialect/IR/PoolTypes typedef -typedefs-dialect=pool)
pool_tablegen(Dialect/IR/PoolAttrs.td Dialect/IR/PoolEnums enum)
pool_tablegen(Dialect/IR/PoolAttrs.td Dialect/IR/PoolAttrs attrdef -attrdefs-dialect=pool)
pool_tablegen(Dialect/IR/PoolInterfaces.td Dialect/IR/PoolInterfaces op-interface)
pool_tablegen(Dialect/IR/PoolOps.td Dialect/IR/PoolOps op)

set(LLVM_TARGET_DEFINITIONS Dialect/Transforms/Passes.td)
mlir_tablegen(Dialect/Transforms/Passes.h.inc -gen-pass-decls -name PoolTransforms)
set(LLVM_TARGET_DEFINITIONS Conversion/Passes.td)
mlir_tablegen(Conversion/Passes.h.inc -gen-pass-decls -name PoolConversion)

add_public_tablegen_target(PoolGeneratedHeaders)
