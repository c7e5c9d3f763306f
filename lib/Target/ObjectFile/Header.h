// Writes the C header of an object file.

#ifndef POOL_LIB_TARGET_OBJECTFILE_HEADER_H
#define POOL_LIB_TARGET_OBJECTFILE_HEADER_H

#include "Target/Artifact/Artifact.h"

namespace mlir::pool {

/// `artifact` must come from `compileForC`.
std::string writeHeader(const Artifact &artifact);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_HEADER_H
