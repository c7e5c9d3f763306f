add_subdirectory(Artifact)
add_subdirectory(Bundle)
add_subdirectory(ObjectFile)
