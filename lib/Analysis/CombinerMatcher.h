// Finds out how the body of a linalg op combines a tap with its accumulator.

#ifndef POOL_LIB_ANALYSIS_COMBINERMATCHER_H
#define POOL_LIB_ANALYSIS_COMBINERMATCHER_H

#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

struct CombinedTap {
  PoolingCombiner combiner;
  Value tap;
};

/// Reads `result`, which `block` computes, as a combination of `accumulator`.
llvm::Expected<CombinedTap> matchCombiner(Value result, Value accumulator,
                                          Block *block);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_COMBINERMATCHER_H
