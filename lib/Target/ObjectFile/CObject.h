// Compiles a module ahead of time, to an object file that a C program links.
// Such an object needs only the C library. Header.h writes its header.

#ifndef POOL_LIB_TARGET_OBJECTFILE_COBJECT_H
#define POOL_LIB_TARGET_OBJECTFILE_COBJECT_H

#include "Target/Artifact/Artifact.h"
#include "mlir/IR/BuiltinOps.h"

#include <string>

namespace mlir::pool {

struct CObjectOptions {
  /// The target triple. An empty one stands for this machine's.
  std::string triple;
  /// LLVM's name of a CPU, or "native". With an empty name, the object runs on
  /// every CPU of the triple.
  std::string cpu;
  /// The start of each C function's name.
  std::string prefix;
  /// Whether a remark explains each schedule.
  bool remarks = false;
};

/// Consumes `module`.
FailureOr<Artifact> compileForC(ModuleOp module, const CObjectOptions &options);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_COBJECT_H
