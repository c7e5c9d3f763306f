// Makes the order of emitted ops the same with every C++ compiler.
//
// In a formula such as `a * b + c * d` on `Int`s, both products emit ops, and
// C++ does not say which is evaluated first: Clang and GCC differ. Naming each
// part would make the formulas unreadable. So a lowering emits constants and
// index arithmetic in any order, and then sorts them by their uses.
//
// Other ops are not sorted. Never give one call two arguments that emit those.

#ifndef POOL_LIB_DIALECT_UTILS_EMITTEDOPS_H
#define POOL_LIB_DIALECT_UTILS_EMITTEDOPS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::pool {

/// The ops that a lowering emits in front of the op that it replaces.
class EmittedOps {
public:
  /// Call this before emitting anything in front of `op`.
  explicit EmittedOps(Operation *op) : previous(op->getPrevNode()), op(op) {}

  /// Moves each constant, and each op that computes an `index` or an `i1`, in
  /// front of the first op that uses it, and erases those that nothing uses.
  /// `results` count as used. Call this before erasing any op that was there
  /// before.
  void sort(RewriterBase &rewriter, ValueRange results = {}) const;

private:
  Operation *previous;
  Operation *op;
};

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_EMITTEDOPS_H
