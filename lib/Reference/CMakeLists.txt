# The meaning of each front op, as plain loops. It links nothing of ours, so that it can check us.

add_pool_library(MLIRPoolReference INTERNAL)

add_subdirectory(Interpreter)
