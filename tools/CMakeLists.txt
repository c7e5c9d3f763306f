add_executable(pool-opt pool-opt/pool-opt.cpp)
target_link_libraries(pool-opt PRIVATE PoolCompileOptions MLIRPoolPipelines)
mlir_target_link_libraries(pool-opt PRIVATE
  MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses)

add_executable(pool-compile pool-compile/pool-compile.cpp)
target_link_libraries(pool-compile PRIVATE PoolCompileOptions MLIRPoolBundle MLIRPoolPipelines)
mlir_target_link_libraries(pool-compile PRIVATE
  MLIRParser MLIRRegisterAllDialects MLIRRegisterAllExtensions)
