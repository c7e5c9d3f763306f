// Integers and conditions that are constants, IR values or unknown. A formula
// written with them serves a verifier, which folds it, and a lowering, which
// emits it.

#ifndef POOL_LIB_SUPPORT_INT_H
#define POOL_LIB_SUPPORT_INT_H

#include "mlir/IR/Builders.h"

#include <optional>

namespace mlir::pool {

using IRBuilder = ImplicitLocOpBuilder;

/// What `Int` and `Bool` share. An operation on one that holds a value emits IR
/// at the current insertion point of that value's builder. The value may be a
/// vector, to which scalars are broadcast.
class Symbolic {
public:
  std::optional<int64_t> getConstant() const { return constant; }
  bool isUnknown() const { return !constant && !value; }
  Value getValue() const { return value; }
  IRBuilder *getBuilder() const { return builder; }
  /// The number of lanes, or 0 for a scalar.
  int64_t getLanes() const;

protected:
  explicit Symbolic(std::optional<int64_t> constant) : constant(constant) {}
  Symbolic(IRBuilder &builder, Value value);
  Value materialize(IRBuilder &b, Type type, int64_t lanes) const;

private:
  std::optional<int64_t> constant;
  Value value;
  IRBuilder *builder = nullptr;
};

/// An `index`. Arithmetic wraps around.
class Int : public Symbolic {
public:
  Int(int64_t constant = 0) : Symbolic(constant) {}
  Int(IRBuilder &builder, Value value) : Symbolic(builder, value) {}
  static Int unknown() { return Int(std::nullopt); }
  /// A constant vector.
  static Int vector(IRBuilder &b, int64_t lanes,
                    function_ref<int64_t(int64_t)> valueOfLane);

  /// Whether this is known to be `other`.
  bool is(int64_t other) const { return getConstant() == other; }
  /// The constant, or `fallback` if there is none.
  int64_t constantOr(int64_t fallback) const {
    return getConstant().value_or(fallback);
  }
  /// This as a value, broadcast to `lanes` unless that is 0.
  Value get(IRBuilder &b, int64_t lanes = 0) const {
    return materialize(b, b.getIndexType(), lanes);
  }
  /// Like `get`, but cast to the integer type `type`.
  Value getAs(IRBuilder &b, Type type, int64_t lanes = 0) const;
  OpFoldResult getFoldResult(MLIRContext *context) const;

private:
  explicit Int(std::nullopt_t) : Symbolic(std::nullopt) {}
};

/// An `i1`.
class Bool : public Symbolic {
public:
  Bool(bool constant) : Symbolic(constant) {}
  Bool(IRBuilder &builder, Value value) : Symbolic(builder, value) {}
  static Bool unknown() { return Bool(std::nullopt); }

  bool isTrue() const { return getConstant().value_or(0) != 0; }
  bool isFalse() const { return getConstant() == 0; }
  Value get(IRBuilder &b, int64_t lanes = 0) const {
    return materialize(b, b.getI1Type(), lanes);
  }

private:
  explicit Bool(std::nullopt_t) : Symbolic(std::nullopt) {}
};

using Extents = SmallVector<Int, 6>;

Int operator+(Int lhs, Int rhs);
Int operator-(Int lhs, Int rhs);
Int operator*(Int lhs, Int rhs);
/// Division is for a dividend of at least 0 and a divisor of at least 1.
Int operator/(Int lhs, Int rhs);
Int operator%(Int lhs, Int rhs);
Int ceilDiv(Int lhs, Int rhs);
Int min(Int lhs, Int rhs);
Int max(Int lhs, Int rhs);
inline Int clamp(Int x, Int low, Int high) { return min(max(x, low), high); }
Int select(Bool condition, Int ifTrue, Int ifFalse);
Int product(ArrayRef<Int> factors);

Bool operator==(Int lhs, Int rhs);
Bool operator<(Int lhs, Int rhs);
Bool operator<=(Int lhs, Int rhs);
inline Bool operator>(Int lhs, Int rhs) { return rhs < lhs; }
inline Bool operator>=(Int lhs, Int rhs) { return rhs <= lhs; }
Bool operator&(Bool lhs, Bool rhs);
Bool operator|(Bool lhs, Bool rhs);

/// The integers from `begin` up to, but without, `end`.
struct Interval {
  Int begin;
  Int end;

  Int size() const { return end - begin; }
  Bool contains(Int x) const { return (begin <= x) & (x < end); }
  bool isConstant() const { return begin.getConstant() && end.getConstant(); }
};

/// Broadcasts a scalar to `lanes`. Returns a vector, or anything when `lanes`
/// is 0, as it is.
Value broadcast(IRBuilder &b, Value value, int64_t lanes);

} // namespace mlir::pool

#endif // POOL_LIB_SUPPORT_INT_H
