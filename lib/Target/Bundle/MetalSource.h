// Changes to the Metal source that SPIRV-Cross writes, so that it is right
// whatever options its host compiles it with.

#ifndef POOL_LIB_TARGET_BUNDLE_METALSOURCE_H
#define POOL_LIB_TARGET_BUNDLE_METALSOURCE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::pool {

/// `source` has one kernel, which runs in threadgroups of `threads`. It holds
/// no name that a user chose.
std::string hardenMetalSource(llvm::StringRef source, int64_t threads);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_METALSOURCE_H
