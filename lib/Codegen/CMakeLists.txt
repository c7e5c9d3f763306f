add_subdirectory(Common)
add_subdirectory(CPU)
add_subdirectory(GPU)
