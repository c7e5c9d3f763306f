# Reads the manifest of a bundle and follows its steps, without knowing any GPU API. These sources
# are compiled into the runtime of each API that links this.

file(GLOB manifest_sources CONFIGURE_DEPENDS *.cpp)
add_library(PoolManifest INTERFACE)
target_sources(PoolManifest INTERFACE ${manifest_sources})
record_pool_layer(PoolManifest)
