// The optional instructions that an object file may use, and how it finds out
// whether the CPU that runs it has them. Code is compiled only with the
// features that are listed here, so it never holds an instruction that it
// cannot test for.

#ifndef POOL_LIB_TARGET_OBJECTFILE_CPUFEATURES_H
#define POOL_LIB_TARGET_OBJECTFILE_CPUFEATURES_H

#include "mlir/Support/LLVM.h"
#include "llvm/IR/IRBuilder.h"

namespace mlir::pool {

/// LLVM's names of the features that code for `triple` can test for.
SmallVector<StringRef> getTestableFeatures(const llvm::Triple &triple);

/// Emits tests for features, in straight-line code.
class FeatureTests {
public:
  explicit FeatureTests(llvm::IRBuilder<> &b);

  /// An `i1`: whether the CPU and the operating system support all `features`.
  llvm::Value *hasAll(ArrayRef<StringRef> features);

private:
  llvm::IRBuilder<> &b;
  const llvm::Triple &triple;
  /// The feature flags that the CPU or the operating system reports, as `i64`
  /// values. They are read when the first test needs them.
  SmallVector<llvm::Value *> words;
};

} // namespace mlir::pool

#endif // POOL_LIB_TARGET_OBJECTFILE_CPUFEATURES_H
