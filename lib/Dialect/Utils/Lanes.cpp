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

Value interleaveLanes(IRBuilder &b, ValueRange vectors, int64_t run) {
  auto count = static_cast<int64_t>(vectors.size());
  if (count == 1)
    return vectors.front();
  int64_t lanes = getLanes(vectors.front());
  Type element = getElementTypeOrSelf(vectors.front());
  Value all = createSplat(b, VectorType::get(count * lanes, element),
                          b.getZeroAttr(element));
  for (int64_t i : llvm::seq(count))
    all =
        vector::InsertStridedSliceOp::create(b, vectors[i], all, i * lanes, 1);
  auto mask = llvm::map_to_vector(llvm::seq(count * lanes), [&](int64_t i) {
    return i / run % count * lanes + i / run / count * run + i % run;
  });
  return vector::ShuffleOp::create(b, all, all, mask);
}

Bool isIndexBelow(IRBuilder &b, Int index, Int size) {
  if (index.getConstant())
    return Interval{0, size}.contains(index);
  return {b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index.get(b),
                                   size.get(b))};
}

Bool getLaneMask(IRBuilder &b, Interval active, int64_t lanes, int64_t bits) {
  // Comparing in few bits takes fewer registers than `index` would.
  unsigned width = bits <= 8 && llvm::isInt<8>(lanes) ? 8
                   : bits <= 16                       ? 16
                                                      : 32;
  Type type = b.getIntegerType(width);
  Value numbers = arith::ConstantOp::create(
      b, DenseElementsAttr::get(
             VectorType::get(lanes, type),
             llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
               return APInt(width, lane);
             })));
  auto compare = [&](arith::CmpIPredicate predicate, Int bound) {
    Value narrow = broadcast(b, clamp(bound, 0, lanes).getAs(b, type), lanes);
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
