// Reads any linalg op as a pooling, by its meaning and not by its spelling.

#ifndef POOL_ANALYSIS_POOLINGMATCHER_H
#define POOL_ANALYSIS_POOLINGMATCHER_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// How one dimension of the input is indexed:
///
///   output position * stride + position in the window * dilation + offset
struct PoolingAxis {
  /// The output's dimension. There is none if the input's is reduced whole.
  std::optional<unsigned> outputDim;
  /// The op's loop over the window. There is none for a window of one tap.
  std::optional<unsigned> windowLoop;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t offset = 0;

  /// Whether this is a batch or a channel axis.
  bool passesThrough() const {
    return outputDim && !windowLoop && stride == 1 && offset == 0;
  }
};

/// How the op's body combines a tap with the output.
struct PoolingCombiner {
  Combiner kind = Combiner::AddF;
  /// Set where a comparison decides between zeros by their order, not their
  /// sign.
  std::optional<Ties> ties;
  /// Whether a NaN tap is skipped, though `kind` keeps a NaN that is in the
  /// output.
  bool skipsNaNTaps = false;
};

/// The op sets each output to the combination of its old value and all the taps
/// of its window.
struct PoolingDescription {
  /// The operand that is pooled. Any other gives at most a size or a scalar.
  OpOperand *input = nullptr;
  /// One for each dimension of the input.
  SmallVector<PoolingAxis, 5> axes;
  PoolingCombiner combiner;
  /// The value in the body that is combined: the input's element, a cast of it,
  /// or any other elementwise function of it.
  Value tap;
  /// The op that makes `tap`, if that is a single `arith` cast of the element.
  Operation *cast = nullptr;
  /// Set where only the run time can tell whether the output, a memref, shares
  /// memory with the input or with itself. The description holds if it does
  /// not.
  bool mayOverlap = false;
};

/// Describes `op`, or says why it is no pooling. An op is never accepted if the
/// description would change its meaning, but for the order of a float sum.
llvm::Expected<PoolingDescription> matchPooling(linalg::LinalgOp op);

} // namespace mlir::pool

#endif // POOL_ANALYSIS_POOLINGMATCHER_H
