// Changes to the Metal source that SPIRV-Cross writes, so that it is right
// whatever options its host compiles it with.

#ifndef POOL_LIB_TARGET_BUNDLE_METALSOURCE_H
#define POOL_LIB_TARGET_BUNDLE_METALSOURCE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::pool {

/// Turns fast math off in `source`, and states that its one kernel runs in
/// threadgroups of `threads`. This works by renaming identifiers, which is safe
/// because no name in the source comes from a user.
std::string hardenMetalSource(llvm::StringRef source, int64_t threads);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_BUNDLE_METALSOURCE_H
