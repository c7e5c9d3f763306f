#include "Dialect/Utils/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

int64_t getLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 0;
}

Value broadcast(IRBuilder &b, Value value, int64_t lanes) {
  if (lanes == 0 || isa<VectorType>(value.getType()))
    return value;
  return b.createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, value.getType()), value);
}

Int createIndexVector(IRBuilder &b, int64_t lanes,
                      function_ref<int64_t(int64_t)> valueOfLane) {
  auto values = llvm::map_to_vector(llvm::seq(lanes), valueOfLane);
  return {b, arith::ConstantOp::create(b, b.getIndexVectorAttr(values)),
          broadcast};
}

unsigned getElementWidth(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

int64_t getElementBytes(Type type) {
  return llvm::divideCeil(getElementWidth(type), 8);
}

APInt getBits(Attribute constant) {
  auto real = dyn_cast<FloatAttr>(constant);
  return real ? real.getValue().bitcastToAPInt()
              : cast<IntegerAttr>(constant).getValue();
}

Type withElement(Type like, Type element) {
  auto type = dyn_cast<VectorType>(like);
  return type ? type.clone(element) : element;
}

Value createSplat(IRBuilder &b, Type type, TypedAttr element) {
  if (auto vector = dyn_cast<VectorType>(type))
    element = DenseElementsAttr::get(vector, element);
  return arith::ConstantOp::create(b, element);
}

Value createIntSplat(IRBuilder &b, Type type, int64_t element) {
  Type scalar = getElementTypeOrSelf(type);
  APInt bits(getElementWidth(scalar), element, /*isSigned=*/true,
             /*implicitTrunc=*/true);
  return createSplat(b, type, IntegerAttr::get(scalar, bits));
}

Value createFloatSplat(IRBuilder &b, Type type, double element) {
  return createSplat(b, type,
                     FloatAttr::get(getElementTypeOrSelf(type), element));
}

Value bitcast(IRBuilder &b, Value value, Type element) {
  return b.createOrFold<arith::BitcastOp>(withElement(value.getType(), element),
                                          value);
}

Value castFloat(IRBuilder &b, Value value, Type element) {
  Type source = getElementTypeOrSelf(value);
  if (source == element)
    return value;
  // The back end converts narrow floats to and from f32 alone.
  if (!source.isF32() && !element.isF32())
    return castFloat(b, castFloat(b, value, b.getF32Type()), element);
  Type type = withElement(value.getType(), element);
  if (source.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(b, type, value);
  return arith::TruncFOp::create(b, type, value);
}

Bool getLaneMask(IRBuilder &b, Interval active, int64_t lanes) {
  // Comparing in 32 bits takes half the registers that `index` would.
  Value numbers = arith::ConstantOp::create(
      b, b.getI32VectorAttr(llvm::to_vector(llvm::seq<int32_t>(lanes))));
  auto compare = [&](arith::CmpIPredicate predicate, Int bound) {
    Value narrow =
        broadcast(b, clamp(bound, 0, lanes).getAs(b, b.getI32Type()), lanes);
    return Bool(b, b.createOrFold<arith::CmpIOp>(predicate, numbers, narrow),
                broadcast);
  };
  Bool mask = true;
  if (!(active.begin <= 0).isTrue())
    mask = compare(arith::CmpIPredicate::sge, active.begin);
  if (!(active.end >= lanes).isTrue())
    mask = mask & compare(arith::CmpIPredicate::slt, active.end);
  return mask;
}

} // namespace mlir::pool
