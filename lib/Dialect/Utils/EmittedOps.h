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

#include "mlir/IR/Builders.h"

namespace mlir::pool {

/// The ops that a lowering emits at one place.
class EmittedOps {
public:
  /// Starts to watch the insertion point of `b`.
  explicit EmittedOps(const OpBuilder &b);

  /// Moves each constant, and each op that computes an `index` or an `i1`, in
  /// front of the first op that uses it, and erases those that nothing uses.
  /// `results` count as used. The ops on both sides of the insertion point must
  /// still exist, so call this before replacing the op that was lowered.
  void sort(ValueRange results = {}) const;

private:
  OpBuilder builder;
  /// The op in front of the emitted ones, if there is any.
  Operation *previous = nullptr;
};

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_EMITTEDOPS_H
