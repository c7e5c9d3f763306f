// Whether a pooling on memrefs may write memory that it has yet to read. The
// order of its loops then shows in its result, so no rewrite may change it.

#ifndef POOL_LIB_ANALYSIS_OVERLAP_H
#define POOL_LIB_ANALYSIS_OVERLAP_H

#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

enum class Overlap { None, Possible, Likely };

/// What is known at compile time about `op`, which reads the memref `input` and
/// writes the memref `output`.
Overlap findOverlap(Operation *op, Value input, Value output);

/// Emits the test that `output` shares no byte with `input`, and that its
/// elements share none with one another.
Bool emitNoOverlapTest(IRBuilder &b, Value input, Value output);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_OVERLAP_H
