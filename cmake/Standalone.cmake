# Links MLIR and LLVM into a shared library of ours, which then needs neither at run time.

# Our libraries link this, which puts upstream's archives after them on the linker's command line.
add_library(PoolUpstreamArchives INTERFACE)

# Where MLIR has a shared library, CMake's targets for its archives still link that and LLVM's. So
# this names the archives' files, and the linker takes what it needs from them.
function(link_upstream_archives target)
  get_property(names GLOBAL PROPERTY MLIR_ALL_LIBS)
  list(APPEND names MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions
    MLIRRegisterAllPasses ${MLIR_EXPORTED_TARGETS} ${LLVM_AVAILABLE_LIBS})
  list(REMOVE_DUPLICATES names)
  foreach(name ${names})
    if(TARGET ${name})
      get_property(type TARGET ${name} PROPERTY TYPE)
      if(type STREQUAL "STATIC_LIBRARY")
        get_property(file TARGET ${name} PROPERTY LOCATION)
        # Debian lists some, such as Polly, that another of its packages has.
        if(EXISTS ${file})
          list(APPEND archives ${file})
        endif()
      endif()
    endif()
  endforeach()
  if(LLVM_ENABLE_ZLIB)
    list(APPEND system ZLIB::ZLIB)
  endif()
  if(LLVM_ENABLE_ZSTD)
    find_library(POOL_ZSTD NAMES zstd libzstd.so.1 REQUIRED)
    list(APPEND system ${POOL_ZSTD})
  endif()
  # The archives need one another in cycles, so they form one group.
  list(JOIN archives "\n" lines)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/upstream-archives.txt CONTENT "${lines}\n")
  target_link_libraries(PoolUpstreamArchives INTERFACE
    -Wl,--start-group,@${PROJECT_BINARY_DIR}/upstream-archives.txt,--end-group ${system})

  # Another copy of LLVM may live in the process, so only our C functions are visible.
  file(WRITE ${PROJECT_BINARY_DIR}/exports.txt "{ global: pool*; local: *; };\n")
  target_link_options(${target} PRIVATE -s LINKER:--gc-sections,--no-undefined
    LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.txt)
endfunction()
