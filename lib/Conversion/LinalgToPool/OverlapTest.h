// Guards a rewrite with a run-time test that a pooling's memrefs are apart.

#ifndef POOL_LIB_CONVERSION_LINALGTOPOOL_OVERLAPTEST_H
#define POOL_LIB_CONVERSION_LINALGTOPOOL_OVERLAPTEST_H

#include "mlir/IR/PatternMatch.h"
#include "pool/Analysis/PoolingMatcher.h"

namespace mlir::pool {

/// If the memrefs of `op` may overlap, moves `op` into the first branch of
///
///   scf.if (the memrefs do not overlap) { op } else { a copy of op }
///
/// The caller may then replace `op` with code that visits the elements in
/// another order. The matcher refuses the copy, so no pattern rewrites it.
void moveUnderOverlapTest(RewriterBase &rewriter, linalg::LinalgOp op,
                          const PoolingDescription &pooling);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_LINALGTOPOOL_OVERLAPTEST_H
