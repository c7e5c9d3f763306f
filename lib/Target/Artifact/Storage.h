// Turns an artifact into bytes, and back.
//
// This is a format for caches. Only the build of the compiler that stored an
// artifact is sure to read it, and it is not among the formats that
// docs/compatibility.md promises to keep.

#ifndef POOL_LIB_TARGET_ARTIFACT_STORAGE_H
#define POOL_LIB_TARGET_ARTIFACT_STORAGE_H

#include "Target/Artifact/Artifact.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

std::string serializeArtifact(const Artifact &artifact);

/// Fails if `bytes` are damaged, incomplete or in another version of the
/// format. The checksum detects accidents, not forgeries: an artifact holds
/// code that will be run, so the bytes must come from a trusted place.
llvm::Expected<Artifact> deserializeArtifact(StringRef bytes);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_ARTIFACT_STORAGE_H
