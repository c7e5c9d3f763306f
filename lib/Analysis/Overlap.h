// Finds out whether a pooling on memrefs may write memory that it has yet to
// read. Its result then depends on the order of its loops, so no rewrite may
// change that order.

#ifndef POOL_LIB_ANALYSIS_OVERLAP_H
#define POOL_LIB_ANALYSIS_OVERLAP_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

enum class Overlap {
  /// The two memrefs are apart, and no two elements of the output coincide.
  None,
  /// Only a test at run time can tell.
  Possible,
  /// The memrefs are views of one buffer, or the run-time test has failed.
  Likely
};

/// What is known at compile time about `op`, which reads the memref `input` and
/// writes the memref `output`.
Overlap findOverlap(Operation *op, Value input, Value output);

/// Emits the test that `output` shares no byte with `input`, and that its
/// elements share none with one another.
Bool emitNoOverlapTest(IRBuilder &b, Value input, Value output);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_OVERLAP_H
