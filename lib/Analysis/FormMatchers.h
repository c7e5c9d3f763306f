// The matchers behind `matchPooling`, one for each form of pooling. Each
// returns a description, or the reason why the op does not have its form.

#ifndef POOL_LIB_ANALYSIS_FORMMATCHERS_H
#define POOL_LIB_ANALYSIS_FORMMATCHERS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

/// The most dimensions that one `pool.reduce_window` can pool.
inline constexpr size_t kMaxPooledDims = 8;

/// Matches an op whose indexing maps slide a window over an input.
llvm::Expected<PoolingDescription> matchWindows(linalg::LinalgOp op);

/// Matches a generic that computes the bounds of bins in its body.
llvm::Expected<BinsDescription> matchBins(linalg::GenericOp op);

/// Whether the body of `op` keeps the first index at which a float comparison
/// holds. Such an op can only be an index search.
bool hasIndexSearchBody(linalg::GenericOp op);

/// Matches a generic that searches windows for their maximum. `op` must satisfy
/// `hasIndexSearchBody`.
llvm::Expected<IndexSearchDescription> matchIndexSearch(linalg::GenericOp op);

/// Refuses a body with side effects or control flow, which a rewrite would
/// drop.
llvm::Error checkBodyIsPure(linalg::LinalgOp op);

/// Refuses a generic that is not on tensors, or has a loop whose trip count is
/// dynamic or 0. The matchers of bins and of searches need to know every size.
llvm::Error checkIsStaticOnTensors(linalg::GenericOp op);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_FORMMATCHERS_H
