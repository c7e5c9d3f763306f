# Writes down which library links which, for utils/check_layers.py.

# record_pool_layer(<name> [HEADERS <public header>...] [LINK <library>...])
# Notes that this folder is the library <name>.
function(record_pool_layer name)
  cmake_parse_arguments(ARG "" "" "HEADERS;LINK" ${ARGN})
  set_property(GLOBAL APPEND_STRING PROPERTY POOL_LAYERS
    "${name}\t${CMAKE_CURRENT_SOURCE_DIR}\t${ARG_HEADERS}\t${ARG_LINK}\n")
endfunction()

# Writes layers.tsv. A line has a library's name, folder, public headers and the libraries that it
# links. MLIR's libraries have their file in the place of a folder.
function(write_pool_layers)
  get_property(lines GLOBAL PROPERTY POOL_LAYERS)
  get_property(upstream GLOBAL PROPERTY MLIR_ALL_LIBS)
  foreach(name ${upstream})
    if(TARGET ${name})
      get_property(file TARGET ${name} PROPERTY LOCATION)
      get_property(links TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
      string(APPEND lines "${name}\t${file}\t\t${links}\n")
    endif()
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/layers.tsv "${lines}")
endfunction()
