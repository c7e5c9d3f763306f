// Tells one build of the compiler from any other.

#ifndef POOL_LIB_EXECUTIONENGINE_BUILDID_H
#define POOL_LIB_EXECUTIONENGINE_BUILDID_H

#include <string>

namespace mlir::pool {

/// The hashes that the linker has given to the loaded code of this project, of
/// MLIR and of LLVM. It is empty if one of them has none.
const std::string &getBuildId();

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_BUILDID_H
