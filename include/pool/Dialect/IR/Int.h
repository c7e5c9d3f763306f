// Integers and conditions that are each a constant, an IR value, or unknown.
//
// A formula that is written with them, such as `(input - window) / stride + 1`,
// serves two purposes. In a verifier, what is not constant is unknown, and the
// formula folds to a constant or to unknown. In a lowering, what is not
// constant is an IR value, and the same formula emits `arith` ops.

#ifndef POOL_DIALECT_IR_INT_H
#define POOL_DIALECT_IR_INT_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace mlir::pool {

using IRBuilder = ImplicitLocOpBuilder;

/// Makes a vector that holds `scalar` in each of its `lanes`.
using Broadcast = Value (*)(IRBuilder &b, Value scalar, int64_t lanes);

/// What `Int` and `Bool` share. An operation on one that holds a value emits IR
/// at the current insertion point of that value's builder.
///
/// The value may be a vector, so that one formula is computed for many
/// positions at once. Such a value comes with the function that broadcasts the
/// scalars it meets, which keeps this library free of the vector dialect.
class Symbolic {
public:
  std::optional<int64_t> getConstant() const { return constant; }
  bool isUnknown() const { return !constant && !value; }
  Value getValue() const { return value; }
  IRBuilder *getBuilder() const { return builder; }
  Broadcast getBroadcast() const { return broadcaster; }
  /// The number of lanes, or 0 for a scalar.
  int64_t getLanes() const;

protected:
  explicit Symbolic(std::optional<int64_t> constant) : constant(constant) {}
  Symbolic(IRBuilder &builder, Value value, Broadcast broadcaster);
  Value materialize(IRBuilder &b, Type type) const;

private:
  std::optional<int64_t> constant;
  Value value;
  IRBuilder *builder = nullptr;
  Broadcast broadcaster = nullptr;
};

/// An `index`. Arithmetic wraps around.
class Int : public Symbolic {
public:
  Int(int64_t constant = 0) : Symbolic(constant) {}
  Int(IRBuilder &builder, Value value, Broadcast broadcaster = nullptr)
      : Symbolic(builder, value, broadcaster) {}
  static Int unknown() { return Int(std::nullopt); }

  /// Whether this is known to be `other`.
  bool is(int64_t other) const { return getConstant() == other; }
  /// The constant, or `fallback` if there is none.
  int64_t constantOr(int64_t fallback) const {
    return getConstant().value_or(fallback);
  }
  /// This as an IR value. For a constant, that takes a new op.
  Value get(IRBuilder &b) const { return materialize(b, b.getIndexType()); }
  /// Like `get`, but cast to the integer type `type`.
  Value getAs(IRBuilder &b, Type type) const;
  OpFoldResult getFoldResult(MLIRContext *context) const;

private:
  explicit Int(std::nullopt_t) : Symbolic(std::nullopt) {}
};

/// An `i1`.
class Bool : public Symbolic {
public:
  Bool(bool constant) : Symbolic(constant) {}
  Bool(IRBuilder &builder, Value value, Broadcast broadcaster = nullptr)
      : Symbolic(builder, value, broadcaster) {}
  static Bool unknown() { return Bool(std::nullopt); }

  bool isTrue() const { return getConstant().value_or(0) != 0; }
  bool isFalse() const { return getConstant() == 0; }
  Value get(IRBuilder &b) const { return materialize(b, b.getI1Type()); }

private:
  explicit Bool(std::nullopt_t) : Symbolic(std::nullopt) {}
};

/// The sizes of an array, or the numbers in a `!pool.shape`.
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

} // namespace mlir::pool

#endif // POOL_DIALECT_IR_INT_H
