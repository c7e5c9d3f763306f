#include "Support/Int.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool {

Value broadcast(IRBuilder &b, Value value, int64_t lanes) {
  if (lanes == 0 || isa<VectorType>(value.getType()))
    return value;
  return b.createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, value.getType()), value);
}

Symbolic::Symbolic(IRBuilder &builder, Value value)
    : constant(getConstantIntValue(value)) {
  if (!constant) {
    this->value = value;
    this->builder = &builder;
  }
}

int64_t Symbolic::getLanes() const {
  auto type = value ? dyn_cast<VectorType>(value.getType()) : nullptr;
  return type ? type.getNumElements() : 0;
}

Value Symbolic::materialize(IRBuilder &b, Type type, int64_t lanes) const {
  assert(!isUnknown() && "an unknown has no value");
  if (!constant)
    return broadcast(b, value, lanes);
  return broadcast(
      b, arith::ConstantOp::create(b, b.getIntegerAttr(type, *constant)),
      lanes);
}

Int Int::vector(IRBuilder &b, int64_t lanes,
                function_ref<int64_t(int64_t)> valueOfLane) {
  return {b,
          arith::ConstantOp::create(b, b.getIndexVectorAttr(llvm::map_to_vector(
                                           llvm::seq(lanes), valueOfLane)))};
}

Value Int::getAs(IRBuilder &b, Type type, int64_t lanes) const {
  if (getLanes())
    type = VectorType::get(getLanes(), type);
  return broadcast(b, b.createOrFold<arith::IndexCastOp>(type, get(b)), lanes);
}

OpFoldResult Int::getFoldResult(MLIRContext *context) const {
  if (std::optional<int64_t> known = getConstant())
    return getAsIndexOpFoldResult(context, *known);
  return getValue();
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
  int64_t lanes = std::max(lhs.getLanes(), rhs.getLanes());
  Value first = lhs.get(b, lanes);
  Value second = rhs.get(b, lanes);
  return {b, b.createOrFold<OpT>(attributes..., first, second)};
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
  int64_t lanes =
      std::max({condition.getLanes(), ifTrue.getLanes(), ifFalse.getLanes()});
  Value first = ifTrue.get(b, lanes);
  Value second = ifFalse.get(b, lanes);
  return {b, b.createOrFold<arith::SelectOp>(condition.get(b), first, second)};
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
