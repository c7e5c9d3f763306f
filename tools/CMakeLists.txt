# add_pool_tool(<name> <source with its function> [LINK <ours>...] [MLIR <upstream's>...])
# In a stand-alone build, the function goes into the JIT's library, which has the compiler.
function(add_pool_tool name source)
  cmake_parse_arguments(ARG "" "" "LINK;MLIR" ${ARGN})
  add_executable(${name} ${name}/Main.cpp)
  set(home ${name})
  if(POOL_STANDALONE)
    set(home PoolC)
    target_link_libraries(${name} PRIVATE PoolC)
    # Other builds compile each tool by itself, and so would not show a clash of local names.
    set_source_files_properties(${name}/${source} TARGET_DIRECTORY PoolC
      PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  else()
    mlir_target_link_libraries(${name} PRIVATE ${ARG_MLIR})
  endif()
  target_sources(${home} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/${name}/${source})
  target_link_libraries(${home} PRIVATE PoolCompileOptions ${ARG_LINK})
  foreach(target ${name} ${home})
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  endforeach()
  install(TARGETS ${name} EXPORT MLIRPoolTargets)
endfunction()

add_pool_tool(pool-opt PoolOpt.cpp LINK MLIRPoolArtifact MLIRPoolPipelines
  MLIR MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses
       MLIRToLLVMIRTranslationRegistration)
add_pool_tool(pool-compile PoolCompile.cpp LINK MLIRPoolArtifact MLIRPoolBundle MLIRPoolObjectFile
  MLIR MLIRSupport)
if(POOL_STANDALONE)
  return()
endif()

add_executable(pool-lsp-server pool-lsp-server/pool-lsp-server.cpp)
target_link_libraries(pool-lsp-server PRIVATE PoolCompileOptions MLIRPoolPipelines)
mlir_target_link_libraries(pool-lsp-server PRIVATE
  MLIRLspServerLib MLIRRegisterAllDialects MLIRRegisterAllExtensions)
install(TARGETS pool-lsp-server EXPORT MLIRPoolTargets)

# With static libraries, the plugin would bring a second copy of MLIR.
if(MLIR_LINK_MLIR_DYLIB)
  add_library(PoolPlugin MODULE plugin/PoolPlugin.cpp)
  target_compile_definitions(PoolPlugin PRIVATE POOL_VERSION="${PROJECT_VERSION}")
  target_link_libraries(PoolPlugin PRIVATE PoolCompileOptions MLIRPoolPipelines)
  set_target_properties(PoolPlugin PROPERTIES PREFIX "")
  install(TARGETS PoolPlugin EXPORT MLIRPoolTargets DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
