// Compiles a module ahead of time, to an object file and its C header.

#ifndef POOL_LIB_TARGET_OBJECTFILE_OBJECTFILE_H
#define POOL_LIB_TARGET_OBJECTFILE_OBJECTFILE_H

#include "mlir/IR/BuiltinOps.h"

#include <string>

namespace mlir::pool {

struct ObjectOptions {
  /// Empty for this machine's.
  std::string triple;
  /// One of LLVM's names, or "native". Empty for every CPU of the triple.
  std::string cpu;
  /// Starts the name of each function.
  std::string prefix;
  bool remarks = false;
};

struct ObjectFile {
  /// Changes `module`.
  static FailureOr<ObjectFile> create(ModuleOp module,
                                      const ObjectOptions &options);

  std::string object;
  std::string header;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_OBJECTFILE_H
