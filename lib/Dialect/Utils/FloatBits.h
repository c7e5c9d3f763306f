// Compares and converts floats with integer ops. That is for hardware that
// lacks a float type, or that cannot be trusted with NaN, signed zeros and
// subnormals.

#ifndef POOL_LIB_DIALECT_UTILS_FLOATBITS_H
#define POOL_LIB_DIALECT_UTILS_FLOATBITS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "pool/Dialect/IR/Int.h"

namespace mlir::pool {

/// Maps floats to integers of their width that sort the same way, with -0 below
/// +0, and all NaNs at the top or all at the bottom.
Value toOrderedBits(IRBuilder &b, Value floats, bool nansOnTop);
Value fromOrderedBits(IRBuilder &b, Value bits, Type floatType, bool nansOnTop);
/// `toOrderedBits` for floats of `type` that are given as their `bits`.
Value orderBits(IRBuilder &b, Value bits, FloatType type, bool nansOnTop);

/// Convert between f32 and a narrower float. Truncation rounds to the nearest,
/// ties to even. An overflow gives infinity, or NaN in a type that has no
/// infinity.
Value truncateFromF32(IRBuilder &b, Value wide, FloatType type);
Value extendToF32(IRBuilder &b, Value narrow);

/// Emits integer ops, on scalars or vectors, whose right operand is a constant.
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
