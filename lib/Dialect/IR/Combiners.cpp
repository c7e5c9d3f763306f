#include "Dialect/IR/Combiners.h"

namespace mlir::pool {

bool isPoolableType(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<Float64Type, Float32Type, Float16Type, BFloat16Type,
             Float8E4M3FNType, Float8E5M2Type>(type);
}

static APFloat getFloatIdentity(Combiner combiner,
                                const llvm::fltSemantics &semantics) {
  if (isSum(combiner))
    return APFloat::getZero(semantics, /*Negative=*/true);
  if (ignoresNaN(combiner))
    return APFloat::getNaN(semantics);
  return APFloat::semanticsHasInf(semantics)
             ? APFloat::getInf(semantics, /*Negative=*/isMax(combiner))
             : APFloat::getLargest(semantics, /*Negative=*/isMax(combiner));
}

static APInt getIntegerIdentity(Combiner combiner, unsigned width) {
  switch (combiner) {
  case Combiner::MaxSI:
    return APInt::getSignedMinValue(width);
  case Combiner::MinSI:
    return APInt::getSignedMaxValue(width);
  case Combiner::MinUI:
    return APInt::getMaxValue(width);
  default:
    return APInt::getZero(width);
  }
}

TypedAttr getIdentity(Combiner combiner, Type type) {
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type,
                          getFloatIdentity(combiner, real.getFloatSemantics()));
  return IntegerAttr::get(
      type, getIntegerIdentity(combiner, type.getIntOrFloatBitWidth()));
}

} // namespace mlir::pool
