// Reads a linalg op as a pooling, by its indexing maps and its body.

#ifndef POOL_LIB_ANALYSIS_POOLINGMATCHER_H
#define POOL_LIB_ANALYSIS_POOLINGMATCHER_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

struct PoolingMatch {
  struct PooledDim {
    /// The dimension, in the input and in the output.
    int64_t dim;
    /// The op's loop over the window.
    unsigned windowLoop;
    int64_t stride;
    int64_t dilation;
  };

  OpOperand *input;
  SmallVector<PooledDim, 3> dims;
  Combiner combiner;
  /// What the body combines with the accumulator: the input's block argument,
  /// or a cast of it.
  Value tap;
};

/// The pooling that a named `linalg.pooling_*` op does, or nothing for any
/// other op and for one on types or with strides that the dialect lacks.
std::optional<PoolingMatch> matchPooling(linalg::LinalgOp op);

} // namespace mlir::pool

#endif // POOL_LIB_ANALYSIS_POOLINGMATCHER_H
