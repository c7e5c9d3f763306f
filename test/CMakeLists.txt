configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_executable(pool-capi-test CAPI/run.c)
target_compile_options(pool-capi-test PRIVATE -std=c99 -pedantic -Wall -Wextra)
target_link_libraries(pool-capi-test PRIVATE PoolC)

add_executable(pool-matcher-example ${PROJECT_SOURCE_DIR}/examples/matcher.cpp)
target_link_libraries(pool-matcher-example PRIVATE PoolCompileOptions MLIRPoolAnalysis)
mlir_target_link_libraries(pool-matcher-example PRIVATE MLIRParser MLIRRegisterAllDialects)
