#include "Codegen/Common/Shares.h"

#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

Value getAxisWeight(IRBuilder &b, const AxisGeometry &axis, Int window,
                    bool isInside, bool countsPadding, Type element) {
  TapCounts taps;
  taps.include(axis, window, isInside);
  Int count = max(countsPadding ? taps.inPaddedInput : taps.inInput, 1);
  // Not every GPU has i64, and few CPUs convert vectors of it.
  Value number = count.getAs(
      b, b.getIntegerType((axis.window <= INT32_MAX).isTrue() ? 32 : 64));
  Type type = withElement(number.getType(), element);
  Value divisor = b.createOrFold<arith::SIToFPOp>(type, number);
  return b.createOrFold<arith::DivFOp>(createFloatSplat(b, type, 1), divisor);
}

static AxisGeometry readAxis(IRBuilder &b, SpreadOp op) {
  Evaluator evaluator(op, &b);
  return op.getAxis(evaluator);
}

Shares::Shares(IRBuilder &b, SpreadOp op)
    : axis(readAxis(b, op)),
      sumType(getElementTypeOrSelf(op.getInput()).isF64() ? b.getF64Type()
                                                          : b.getF32Type()),
      b(b), op(op) {}

bool Shares::areEqual() const {
  if (op.getDivisor() || axis.output.is(1))
    return true;
  return !axis.bins &&
         (!axis.hasBorder() || (op.getCountIncludePad() && !axis.overhang));
}

Value Shares::getWeight(Int window) const {
  if (IntegerAttr divisor = op.getDivisorAttr())
    return createFloatSplat(b, sumType,
                            1 / static_cast<double>(divisor.getInt()));
  return getAxisWeight(b, axis, window, /*isInside=*/false,
                       op.getCountIncludePad(), sumType);
}

Interval Shares::getWindows(Int place) const {
  Interval windows = axis.getWindowsAround(place);
  return axis.bins
             ? windows
             : Interval{max(windows.begin, 0), min(windows.end, axis.output)};
}

Value Shares::sum(Interval windows, Int place, int64_t lanes,
                  function_ref<Value(Int)> load,
                  function_ref<Value(Int)> weigh) const {
  Value zero = broadcast(b, createFloatSplat(b, sumType, 0), lanes);
  auto addShare = [&](Int window, ValueRange sum) {
    Bool hasTap = axis.dilation.is(1)
                      ? Bool(true)
                      : (place - axis.getStart(window)) % axis.dilation == 0;
    return choose(b, hasTap, zero.getType(), [&](bool adds) -> Values {
      if (!adds)
        return sum;
      Value share = castFloat(b, load(window), sumType);
      share = b.createOrFold<arith::MulFOp>(share,
                                            broadcast(b, weigh(window), lanes));
      return {arith::AddFOp::create(b, sum[0], share)};
    });
  };
  return castFloat(b, accumulate(b, windows, 1, zero, addShare).front(),
                   getElementTypeOrSelf(op.getOutput()));
}

Value Shares::sum(Int place, function_ref<Value(Int)> load) const {
  return sum(getWindows(place), place, 0, load,
             [&](Int window) { return getWeight(window); });
}

} // namespace mlir::pool
