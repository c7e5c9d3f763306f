add_subdirectory(IR)
add_subdirectory(Utils)
add_subdirectory(Transforms)
add_subdirectory(TransformOps)
