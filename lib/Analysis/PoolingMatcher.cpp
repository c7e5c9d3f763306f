// The public entry to the matchers: decides which form an op may have.

#include "pool/Analysis/PoolingMatcher.h"

#include "Analysis/FormMatchers.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool {

llvm::Error checkBodyIsPure(linalg::LinalgOp op) {
  for (Operation &inner : *op.getBlock())
    if (!isMemoryEffectFree(&inner) || inner.getNumRegions() != 0)
      return llvm::createStringError(
          "its body has side effects or control flow");
  return llvm::Error::success();
}

llvm::Error checkIsStaticOnTensors(linalg::GenericOp op) {
  auto isPositive = [](int64_t size) { return size > 0; };
  if (op.hasPureTensorSemantics() && op.getNumResults() > 0 &&
      llvm::all_of(op.getStaticLoopRanges(), isPositive))
    return llvm::Error::success();
  return llvm::createStringError(
      "an op that reads with tensor.extract is recognized only on tensors "
      "whose sizes are static and not 0");
}

llvm::Expected<PoolingDescription> matchPooling(linalg::LinalgOp op) {
  return matchWindows(op);
}

llvm::Expected<AnyPoolingDescription> matchPooling(linalg::LinalgOp op,
                                                   AnyForm) {
  llvm::Expected<PoolingDescription> windows = matchWindows(op);
  // The other forms compute their own indices, and read with `tensor.extract`.
  auto generic = dyn_cast<linalg::GenericOp>(*op);
  if (windows || !generic || op.getBlock()->getOps<tensor::ExtractOp>().empty())
    return windows;
  llvm::consumeError(windows.takeError());
  if (hasIndexSearchBody(generic))
    return matchIndexSearch(generic);
  return matchBins(generic);
}

} // namespace mlir::pool
