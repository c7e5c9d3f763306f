// Checks that the indexing maps of a linalg op stay inside its operands.
// Upstream's check tries only the first and the last iteration, but an index
// that subtracts or takes a remainder may have its extremes in between.

#ifndef POOL_LIB_CODEGEN_COMMON_CHECKS_INDEXBOUNDS_H
#define POOL_LIB_CODEGEN_COMMON_CHECKS_INDEXBOUNDS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Emits the tests that a linalg op stays inside its operands. The extremes of
/// a regular index follow from the bounds of the loops. An irregular one, such
/// as `i - i floordiv 2`, has to be tried in each iteration.
class IndexBounds {
public:
  /// Reads the sizes of the operands, in front of `op`.
  IndexBounds(IRBuilder &b, linalg::LinalgOp op);

  Bool testRegularIndices() const;
  /// Tries all iterations, in loops of its own.
  Bool testIrregularIndicesInLoops() const;
  /// Tries the current iteration. The builder must be in the op's body.
  Bool testIrregularIndicesInBody() const;

private:
  struct ComputedIndex {
    AffineExpr expression;
    /// The size of the dimension that it indexes.
    Int size;
    /// Whether the bounds of its parts show that it stays inside.
    Bool isSurelyInside;
  };

  IRBuilder &b;
  /// The last position of each loop.
  Extents last;
  SmallVector<ComputedIndex> regular, irregular;
};

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_CHECKS_INDEXBOUNDS_H
