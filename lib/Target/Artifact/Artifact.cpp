#include "Target/Artifact/Artifact.h"

namespace mlir::pool {

FunctionSignature FunctionSignature::get(StringRef name, FunctionType type) {
  return {name.str(), describeParameters(type.getInputs()),
          describeParameters(type.getResults())};
}

bool FunctionSignature::hasDynamicResults() const {
  return llvm::is_contained(getResultSizes(), -1);
}

SmallVector<int64_t, 8> FunctionSignature::getResultSizes() const {
  SmallVector<int64_t, 8> sizes;
  for (const Parameter &result : results)
    sizes.append(result.sizes);
  return sizes;
}

} // namespace mlir::pool
