# Installs the headers and the package that `find_package(MLIRPool)` reads.

include(CMakePackageConfigHelpers)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
  FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/mlirpool)
set(stem ${PROJECT_BINARY_DIR}/cmake/MLIRPoolConfig)
configure_file(${CMAKE_CURRENT_LIST_DIR}/MLIRPoolConfig.cmake.in ${stem}.cmake @ONLY)
write_basic_package_version_file(${stem}Version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${stem}.cmake ${stem}Version.cmake DESTINATION ${destination})
install(EXPORT MLIRPoolTargets DESTINATION ${destination})
