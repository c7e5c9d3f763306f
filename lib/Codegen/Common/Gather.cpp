#include "Codegen/Common/Gather.h"

#include "Codegen/Common/Shares.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/LpNorms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

int64_t GatherAxis::countWindows() const {
  if (hasOneWindow)
    return 1;
  // A block that spans whole strides has its last output at a known distance
  // from the start of a window.
  Int phase = (block % stride).is(0) ? (padLow + block - 1) % stride : 0;
  return *ceilDiv(max(getExtent() + block - 1 - phase, 0), stride)
              .getConstant();
}

WindowOnAxis GatherAxis::getLastWindow(Int number) const {
  if (hasOneWindow)
    return {0, number * block + padLow};
  Int reach = padLow + block - 1;
  if ((block % stride).is(0))
    return {number * (block / stride) + reach / stride,
            reach % stride - (block - 1)};
  Int end = number * block + reach;
  return {end / stride, end % stride - (block - 1)};
}

Gather::Gather(IRBuilder &b, SpreadWindowsOp op)
    : b(b), op(op),
      from(Planes::get(Evaluator(op, &b), op.getInput(), op.getDims())),
      to(Planes::get(Evaluator(op, &b), op.getOutput(), op.getDims())),
      sumType(getPowerType(getElementTypeOrSelf(op.getInput()),
                           op.getP() ? op.getP()->convertToDouble() : 1)) {
  Evaluator evaluator(op, &b);
  for (size_t number : llvm::seq(op.getDims().size()))
    axes.push_back({op.getAxis(evaluator, number)});
}

void Gather::unrollUpTo(int64_t most) {
  for (GatherAxis &axis : llvm::reverse(axes)) {
    axis.isUnrolled = axis.countWindows() <= most;
    most =
        axis.isUnrolled ? most / std::max<int64_t>(axis.countWindows(), 1) : 1;
  }
}

Extents Gather::getSizes(Int AxisGeometry::*size) const {
  return llvm::map_to_vector<6>(
      axes, [&](const GatherAxis &axis) { return axis.*size; });
}

int64_t Gather::countBlockOutputs() const {
  return llvm::product_of(
      llvm::map_range(axes, [](const GatherAxis &axis) { return axis.block; }));
}

Extents Gather::getPlaceInBlock(int64_t number) const {
  Extents place(axes.size());
  for (auto [index, axis] : llvm::reverse(llvm::zip_equal(place, axes))) {
    index = number % axis.block;
    number /= axis.block;
  }
  return place;
}

Extents Gather::getPlace(ArrayRef<Int> block, int64_t number) const {
  Extents place = getPlaceInBlock(number);
  for (auto [index, axis, blockNumber] : llvm::zip_equal(place, axes, block))
    index = index + blockNumber * axis.block;
  return place;
}

Bool Gather::hasTap(GatheredWindow window, int64_t number) const {
  Bool isTap = true;
  for (auto [axis, onAxis, inBlock] :
       llvm::zip_equal(axes, window, getPlaceInBlock(number))) {
    Int distance = onAxis.distance + inBlock;
    isTap = isTap & Interval{0, axis.getExtent()}.contains(distance) &
            (distance % axis.dilation == 0);
  }
  return isTap;
}

Value Gather::getWeight(ArrayRef<Int> position, bool isInside) const {
  if (IntegerAttr divisor = op.getDivisorAttr())
    return createFloatSplat(b, sumType,
                            1 / static_cast<double>(divisor.getInt()));
  // The divisor is a product over the axes, so the windows of a block can share
  // the reciprocals of its factors.
  Value weight = createFloatSplat(b, sumType, 1);
  for (auto [axis, index] : llvm::zip_equal(axes, position)) {
    Value factor =
        getAxisWeight(b, axis, index, isInside && &axis == &axes.back(),
                      op.getCountIncludePad(), sumType);
    weight = b.createOrFold<arith::MulFOp>(
        factor, broadcast(b, weight, getLanes(factor)));
  }
  return weight;
}

Values Gather::forEachWindow(ArrayRef<Int> block, Values sums,
                             function_ref<Values(GatheredWindow, Values)> add,
                             GatheredWindow chosen) const {
  if (chosen.size() == axes.size())
    return add(chosen, std::move(sums));
  const GatherAxis &axis = axes[chosen.size()];
  WindowOnAxis last = axis.getLastWindow(block[chosen.size()]);
  int64_t count = axis.countWindows();
  auto visit = [&](Int i, ValueRange carried) {
    Int back = count - 1 - i;
    SmallVector<WindowOnAxis, 3> longer(chosen);
    longer.push_back({last.number - back, last.distance + back * axis.stride});
    return forEachWindow(block, carried, add, longer);
  };
  if (!axis.isUnrolled)
    return accumulate(b, {0, count}, /*step=*/1, sums, visit);
  for (int64_t i : llvm::seq(count))
    sums = visit(i, sums);
  return sums;
}

} // namespace mlir::pool
