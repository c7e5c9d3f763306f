// Links an object file into the memory of this process.

#ifndef POOL_LIB_EXECUTIONENGINE_LINKEDOBJECT_H
#define POOL_LIB_EXECUTIONENGINE_LINKEDOBJECT_H

#include "Target/Artifact/Artifact.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::pool {

/// Owns the executable memory of one object file.
///
/// Each object stands alone and is linked at once, so this uses LLVM's run-time
/// linker directly. An ORC session would add only its own state to each of the
/// hundreds of kernels that a process may hold.
class LinkedObject {
public:
  /// Fails if the process lacks a symbol that `object` refers to.
  static llvm::Expected<std::unique_ptr<LinkedObject>>
  link(const ObjectCode &object);
  ~LinkedObject();

  /// The address of a symbol that the object defines.
  llvm::Expected<uint64_t> lookUp(StringRef name) const;

private:
  class Memory;
  LinkedObject();

  std::unique_ptr<Memory> memory;
  llvm::StringMap<uint64_t> addresses;
};

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_LINKEDOBJECT_H
