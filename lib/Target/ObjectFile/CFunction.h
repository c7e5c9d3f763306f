// The C interface of a public function. Each array, argument or result, is a
// pointer and then its dynamic sizes. A scalar argument is a value.

#ifndef POOL_LIB_TARGET_OBJECTFILE_CFUNCTION_H
#define POOL_LIB_TARGET_OBJECTFILE_CFUNCTION_H

#include "Program/EntryPoints/Signature.h"
#include "Target/ObjectFile/Variants.h"
#include "llvm/IR/Module.h"

namespace mlir::pool {

/// The bytes of a `PoolContext` that follow its two pointers.
inline constexpr int64_t kMessageBytes = 256;

struct CFunction {
  std::string name;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;

  /// Whether there is a second function, which gives the sizes of the results.
  bool hasDynamicResults() const {
    return llvm::any_of(results, [](const Parameter &result) {
      return llvm::is_contained(result.sizes, -1);
    });
  }
  std::string getSizesName() const { return name + "_sizes"; }
  int64_t countResultSizes() const {
    int64_t count = 0;
    for (const Parameter &result : results)
      count += static_cast<int64_t>(result.sizes.size());
    return count;
  }
};

/// `machine` says what the code runs on.
std::string writeHeader(ArrayRef<CFunction> functions, StringRef machine);

/// Defines `functions` on top of the entry points of `variants` in `module`,
/// hides all else, and replaces the calls of the runtime.
void exportFunctions(llvm::Module &module, ArrayRef<CFunction> functions,
                     ArrayRef<Variant> variants);

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_CFUNCTION_H
