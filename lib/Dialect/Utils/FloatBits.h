// Work on floats that is done with integers, where the hardware lacks the type
// or cannot be trusted with NaN, signed zeros and subnormals.

#ifndef POOL_LIB_DIALECT_UTILS_FLOATBITS_H
#define POOL_LIB_DIALECT_UTILS_FLOATBITS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Maps floats to integers of their width that sort the same way, with -0 below
/// +0, and all NaNs at the top or all at the bottom.
Value toOrderedBits(IRBuilder &b, Value floats, bool nansOnTop);
Value fromOrderedBits(IRBuilder &b, Value bits, Type floatType, bool nansOnTop);

/// Converts between f32 and a narrower float. Rounds to the nearest, ties to
/// even. Overflow gives infinity, or else NaN.
Value truncateFromF32(IRBuilder &b, Value wide, FloatType type);
Value extendToF32(IRBuilder &b, Value narrow);

/// Integer ops with a constant on the right.
struct BitOps {
  IRBuilder &b;

  Value constant(Value like, int64_t x) const;
  template <typename OpT>
  Value apply(Value lhs, int64_t rhs) const {
    return b.createOrFold<OpT>(lhs, constant(lhs, rhs));
  }
  Value compare(arith::CmpIPredicate predicate, Value lhs, int64_t rhs) const {
    return arith::CmpIOp::create(b, predicate, lhs, constant(lhs, rhs));
  }
};

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_FLOATBITS_H
