// Keeps from upstream's parser and verifier the input that they would crash on,
// or refuse without naming the cause.

#ifndef POOL_LIB_TARGET_ARTIFACT_SCREENING_H
#define POOL_LIB_TARGET_ARTIFACT_SCREENING_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::pool {

/// Editors on Windows start a file with a UTF-8 byte order mark.
StringRef dropByteOrderMark(StringRef contents);

/// Refuses a file in another format, or text that is nested too deeply.
llvm::Error screenFile(llvm::MemoryBufferRef file);

/// Emits an error for an op in `root` whose verifier would crash.
LogicalResult screenUnverified(Operation *root);

/// Whether `screenUnverified` may refuse an op in `file`.
bool mayCrashVerifier(llvm::MemoryBufferRef file);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_ARTIFACT_SCREENING_H
