#include "pool/Dialect/IR/Int.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::pool {

Symbolic::Symbolic(IRBuilder &builder, Value value, Broadcast broadcaster)
    : constant(getConstantIntValue(value)) {
  assert((broadcaster || !isa<VectorType>(value.getType())) &&
         "a vector needs a way to broadcast");
  if (!constant) {
    this->value = value;
    this->builder = &builder;
    this->broadcaster = broadcaster;
  }
}

int64_t Symbolic::getLanes() const {
  auto type = value ? dyn_cast<VectorType>(value.getType()) : nullptr;
  return type ? type.getNumElements() : 0;
}

Value Symbolic::materialize(IRBuilder &b, Type type) const {
  assert(!isUnknown() && "an unknown has no value");
  if (!constant)
    return value;
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, *constant));
}

Value Int::getAs(IRBuilder &b, Type type) const {
  if (getLanes())
    type = VectorType::get(getLanes(), type);
  return b.createOrFold<arith::IndexCastOp>(type, get(b));
}

OpFoldResult Int::getFoldResult(MLIRContext *context) const {
  if (std::optional<int64_t> known = getConstant())
    return getAsIndexOpFoldResult(context, *known);
  return getValue();
}

/// The operand that decides whether an operation is done on vectors.
static Symbolic getWider(const Symbolic &one, const Symbolic &other) {
  return other.getLanes() > one.getLanes() ? other : one;
}

/// `operand` as an IR value with the lanes of `widest`.
template <typename Operand>
static Value getLike(IRBuilder &b, Operand operand, const Symbolic &widest) {
  if (operand.getLanes() == widest.getLanes())
    return operand.get(b);
  return widest.getBroadcast()(b, operand.get(b), widest.getLanes());
}

/// Folds two constants with `fold`, or else emits an `OpT`.
template <typename OpT, typename Result, typename Operand, typename Fold,
          typename... Attributes>
static Result apply(Operand lhs, Operand rhs, Fold fold,
                    Attributes... attributes) {
  std::optional<int64_t> left = lhs.getConstant();
  std::optional<int64_t> right = rhs.getConstant();
  if (left && right)
    return fold(*left, *right);
  if (lhs.isUnknown() || rhs.isUnknown())
    return Result::unknown();
  IRBuilder &b = *(left ? rhs : lhs).getBuilder();
  Symbolic widest = getWider(lhs, rhs);
  Value first = getLike(b, lhs, widest);
  Value second = getLike(b, rhs, widest);
  return {b, b.createOrFold<OpT>(attributes..., first, second),
          widest.getBroadcast()};
}

/// Does `Operation` on unsigned values, for which overflow is defined.
template <template <typename> class Operation>
static int64_t wrapping(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(Operation<uint64_t>()(lhs, rhs));
}

Int operator+(Int lhs, Int rhs) {
  return apply<arith::AddIOp, Int>(lhs, rhs, wrapping<std::plus>);
}

Int operator-(Int lhs, Int rhs) {
  return apply<arith::SubIOp, Int>(lhs, rhs, wrapping<std::minus>);
}

Int operator*(Int lhs, Int rhs) {
  if (lhs.is(0) || rhs.is(0))
    return 0;
  return apply<arith::MulIOp, Int>(lhs, rhs, wrapping<std::multiplies>);
}

Int operator/(Int lhs, Int rhs) {
  assert(!rhs.is(0) && "division by zero");
  return apply<arith::DivUIOp, Int>(lhs, rhs, wrapping<std::divides>);
}

Int operator%(Int lhs, Int rhs) {
  assert(!rhs.is(0) && "division by zero");
  return apply<arith::RemUIOp, Int>(lhs, rhs, wrapping<std::modulus>);
}

Int ceilDiv(Int lhs, Int rhs) { return (lhs + (rhs - 1)) / rhs; }

Int min(Int lhs, Int rhs) {
  return apply<arith::MinSIOp, Int>(
      lhs, rhs, [](int64_t x, int64_t y) { return std::min(x, y); });
}

Int max(Int lhs, Int rhs) {
  return apply<arith::MaxSIOp, Int>(
      lhs, rhs, [](int64_t x, int64_t y) { return std::max(x, y); });
}

Int select(Bool condition, Int ifTrue, Int ifFalse) {
  if (condition.getConstant())
    return condition.isTrue() ? ifTrue : ifFalse;
  if (condition.isUnknown() || ifTrue.isUnknown() || ifFalse.isUnknown())
    return Int::unknown();
  IRBuilder &b = *condition.getBuilder();
  Symbolic widest = getWider(condition, getWider(ifTrue, ifFalse));
  Value first = getLike(b, ifTrue, widest);
  Value second = getLike(b, ifFalse, widest);
  return {b, b.createOrFold<arith::SelectOp>(condition.get(b), first, second),
          widest.getBroadcast()};
}

Int product(ArrayRef<Int> factors) {
  return llvm::accumulate(factors, Int(1), std::multiplies<>());
}

Bool operator==(Int lhs, Int rhs) {
  return apply<arith::CmpIOp, Bool>(lhs, rhs, std::equal_to<>(),
                                    arith::CmpIPredicate::eq);
}

Bool operator<(Int lhs, Int rhs) {
  return apply<arith::CmpIOp, Bool>(lhs, rhs, std::less<>(),
                                    arith::CmpIPredicate::slt);
}

Bool operator<=(Int lhs, Int rhs) {
  return apply<arith::CmpIOp, Bool>(lhs, rhs, std::less_equal<>(),
                                    arith::CmpIPredicate::sle);
}

Bool operator&(Bool lhs, Bool rhs) {
  if (lhs.isFalse() || rhs.isTrue())
    return lhs;
  if (rhs.isFalse() || lhs.isTrue())
    return rhs;
  return apply<arith::AndIOp, Bool>(lhs, rhs, std::logical_and<>());
}

Bool operator|(Bool lhs, Bool rhs) {
  if (lhs.isTrue() || rhs.isFalse())
    return lhs;
  if (rhs.isTrue() || lhs.isFalse())
    return rhs;
  return apply<arith::OrIOp, Bool>(lhs, rhs, std::logical_or<>());
}

} // namespace mlir::pool
