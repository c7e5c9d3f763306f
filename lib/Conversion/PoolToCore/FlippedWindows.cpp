#include "Conversion/PoolToCore/FlippedWindows.h"

#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

/// The most weights that become a constant in the IR.
static constexpr int64_t kMostWeights = 1 << 16;

/// Whether the divisor of a window depends on its position on `axis`.
static bool needsWeights(const AxisGeometry &axis, DivisorRule rule) {
  return !rule.divisor && !rule.countsPadding && axis.hasBorder();
}

bool canFlipWindows(const Geometry &forward, DivisorRule rule) {
  return llvm::all_of(forward.axes, [&](const AxisGeometry &axis) {
    if (axis.bins || axis.output.is(1) || !axis.stride.is(1) ||
        !areConstant({axis.window, axis.dilation, axis.padLow, axis.padHigh}) ||
        !(max(axis.padLow, axis.padHigh) < axis.getExtent()).isTrue())
      return false;
    return !needsWeights(axis, rule) ||
           (areConstant({axis.input, axis.output}) &&
            (axis.output <= kMostWeights).isTrue());
  });
}

/// A side input with the reciprocal of the number of taps of each window on
/// `axis`, which is the dimension `dim` of `rank`.
static Value createWeights(IRBuilder &b, const AxisGeometry &axis, int64_t dim,
                           size_t rank, Type sumType) {
  SmallVector<int64_t> shape(rank, 1);
  shape[dim] = *axis.output.getConstant();
  auto weights = llvm::map_to_vector(
      llvm::seq(shape[dim]), [&](int64_t position) -> Attribute {
        int64_t taps =
            *max(axis.getTapsInInput(position).size(), 1).getConstant();
        return b.getFloatAttr(sumType, 1 / static_cast<double>(taps));
      });
  return arith::ConstantOp::create(
      b,
      DenseElementsAttr::get(RankedTensorType::get(shape, sumType), weights));
}

Value emitFlippedWindows(IRBuilder &b, Value shares, Value output,
                         const Geometry &forward, DivisorRule rule,
                         Type sumType) {
  Geometry flipped;
  flipped.dims = forward.dims;
  SmallVector<Value> inputs = {shares};
  double divisor =
      rule.divisor ? static_cast<double>(rule.divisor.getInt()) : 1;
  for (auto [dim, axis] : llvm::zip_equal(forward.dims, forward.axes)) {
    Int reach = axis.getExtent() - 1;
    flipped.axes.push_back({axis.output, axis.input, axis.window, /*stride=*/1,
                            axis.dilation, reach - axis.padLow,
                            reach - axis.padHigh});
    if (needsWeights(axis, rule))
      inputs.push_back(
          createWeights(b, axis, dim, forward.outputShape.size(), sumType));
    else if (!rule.divisor)
      divisor *= static_cast<double>(*axis.window.getConstant());
  }
  auto core = ReduceWindowOp::create(b, Combiner::AddF, inputs, output);
  core.setGeometry(flipped);
  // The shares are divided before they are added, so that no sum overflows
  // whose mean does not.
  setPrologueOfAllInputs(b, core, [&](ValueRange elements) {
    Value weight = createFloatSplat(b, sumType, 1 / divisor);
    for (Value factor : elements.drop_front())
      weight = b.createOrFold<arith::MulFOp>(factor, weight);
    return b.createOrFold<arith::MulFOp>(
        castFloat(b, elements.front(), sumType), weight);
  });
  if (Type element = getElementTypeOrSelf(output); element != sumType)
    setEpilogue(b, core,
                [&](Value sum, Value) { return castFloat(b, sum, element); });
  return core.getResult(0);
}

} // namespace mlir::pool
