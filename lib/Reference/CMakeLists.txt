# The meaning of each front op, as plain loops. It links no other library of this project, so that
# a bug in the compiler cannot also be in the loops that check it.

add_pool_library(MLIRPoolReference INTERNAL)

add_subdirectory(Interpreter)
