// Writes a file for a tool, and returns the error that a stream would abort on.

#ifndef POOL_TOOLS_WRITEFILE_H
#define POOL_TOOLS_WRITEFILE_H

#include "llvm/Support/raw_ostream.h"

namespace mlir::pool {

inline std::error_code writeFile(llvm::StringRef path,
                                 llvm::StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error)
    return error;
  file << contents;
  file.close();
  error = file.error();
  file.clear_error();
  return error;
}

} // namespace mlir::pool

#endif // POOL_TOOLS_WRITEFILE_H
