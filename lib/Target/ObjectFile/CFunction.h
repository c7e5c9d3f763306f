// The C interface of a public function, which the header (Header.h) declares
// and the object file (Exports.h) defines.
//
// A scalar argument is passed by value. Any other argument, and each result, is
// a pointer that is followed by the array's dynamic sizes. A `PoolContext *`
// comes last. docs/deploying.md describes this for users.

#ifndef POOL_LIB_TARGET_OBJECTFILE_CFUNCTION_H
#define POOL_LIB_TARGET_OBJECTFILE_CFUNCTION_H

#include "Target/Artifact/Artifact.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::pool {

/// The size of the `message` in a `PoolContext`, which follows two pointers.
inline constexpr int64_t kMessageBytes = 256;

struct CFunction {
  /// The name of the second C function that exists if some result is dynamic,
  /// and that gives the sizes of the results.
  std::string getSizesName() const { return name + "_sizes"; }
  /// The number of sizes that the second function gives.
  int64_t countResultSizes() const {
    return static_cast<int64_t>(signature.getResultSizes().size());
  }

  std::string name;
  const FunctionSignature &signature;
};

/// Replaces each character that C does not allow in a name with an underscore.
inline std::string toCIdentifier(StringRef name) {
  std::string identifier(name);
  std::replace_if(identifier.begin(), identifier.end(),
                  std::not_fn(llvm::isAlnum), '_');
  return identifier;
}

inline std::vector<CFunction>
getCFunctions(ArrayRef<FunctionSignature> signatures, StringRef prefix) {
  std::vector<CFunction> functions;
  for (const FunctionSignature &signature : signatures)
    functions.push_back(
        {toCIdentifier(prefix.str() + signature.name), signature});
  return functions;
}

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_CFUNCTION_H
