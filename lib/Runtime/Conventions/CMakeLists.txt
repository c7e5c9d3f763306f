# Constants that the runtime shares with the copy of it that the compiler puts in an object file.

add_library(PoolRuntimeConventions INTERFACE)
record_pool_layer(PoolRuntimeConventions)
