// Keeps a rewrite away from the runs in which a pooling's memrefs overlap.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_OVERLAPTEST_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_OVERLAPTEST_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

/// If the memrefs of `op` may overlap, moves it into this, so that the caller
/// is free to rewrite it:
///
///   scf.if (they do not overlap) { op } else { a copy of op }
void moveUnderOverlapTest(RewriterBase &rewriter, linalg::LinalgOp op,
                          const PoolingDescription &pooling);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_OVERLAPTEST_H
