// Finds out how the body of a linalg op combines a tap with its accumulator.

#ifndef POOL_LIB_ANALYSIS_COMBINERMATCHER_H
#define POOL_LIB_ANALYSIS_COMBINERMATCHER_H

#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

struct CombinedTap {
  PoolingCombiner combiner;
  /// The value in the body that is combined with the accumulator.
  Value tap;
};

/// Reads what the body of `op` yields for its first output as a sum, a maximum
/// or a minimum of that output's old element and one other value.
llvm::Expected<CombinedTap> matchCombiner(linalg::LinalgOp op);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_COMBINERMATCHER_H
