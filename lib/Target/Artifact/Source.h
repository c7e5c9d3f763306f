// A file of MLIR text or bytecode, and the diagnostics that point into it.

#ifndef POOL_LIB_TARGET_ARTIFACT_SOURCE_H
#define POOL_LIB_TARGET_ARTIFACT_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pool {

class Source {
public:
  /// For as long as this lives, the diagnostics of `context` go to `messages`.
  Source(StringRef contents, StringRef name, MLIRContext &context,
         raw_ostream &messages);

  /// Null after an error.
  OwningOpRef<ModuleOp> parse();

private:
  MLIRContext &context;
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler withPosition;
  ScopedDiagnosticHandler withoutPosition;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_ARTIFACT_SOURCE_H
