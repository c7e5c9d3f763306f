// Facts about the combiners and the element types that they work on.

#ifndef POOL_LIB_DIALECT_IR_COMBINERS_H
#define POOL_LIB_DIALECT_IR_COMBINERS_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

inline bool isFloatCombiner(Combiner combiner) {
  return combiner < Combiner::AddI;
}

inline bool isSum(Combiner combiner) {
  return combiner == Combiner::AddF || combiner == Combiner::AddI;
}

inline bool isMax(Combiner combiner) {
  return llvm::is_contained(
      {Combiner::MaximumF, Combiner::MaxNumF, Combiner::MaxSI, Combiner::MaxUI},
      combiner);
}

inline bool ignoresNaN(Combiner combiner) {
  return combiner == Combiner::MaxNumF || combiner == Combiner::MinNumF;
}

/// A float maximum or minimum can be computed on integers that sort like the
/// floats. This says at which end of that order the NaNs must lie: at the
/// winning end if `combiner` propagates them, and at the losing end if it
/// ignores them.
inline bool hasNaNsOnTop(Combiner combiner) {
  return isMax(combiner) != ignoresNaN(combiner);
}

/// Whether `type` is one of the floats or integers that the dialect pools.
bool isPoolableType(Type type);

/// Whether the core ops take `type`. Their integers are signless.
inline bool isCoreType(Type type) {
  return isPoolableType(type) && type.isSignlessIntOrFloat();
}

/// Whether the indices of a core op may have `type`.
inline bool isIndexType(Type type) {
  return isCoreType(type) && type.isInteger() && !type.isInteger(1);
}

/// The value that leaves any other unchanged when `combiner` combines the two.
TypedAttr getIdentity(Combiner combiner, Type type);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_COMBINERS_H
