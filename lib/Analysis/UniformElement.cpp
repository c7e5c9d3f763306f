// Follows a tensor back through reshapes and copies to a splat or a fill.

#include "Analysis/UniformElement.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pool {

/// `scalar` as a constant if it is one. Null for poison, which is no number.
static OpFoldResult getElement(Value scalar) {
  OpFoldResult element = getAsOpFoldResult(scalar);
  auto constant = dyn_cast<Attribute>(element);
  return !constant || isa<TypedAttr>(constant) ? element : nullptr;
}

/// Handles a fill, a broadcast or a copy, whether it is named or generic.
static OpFoldResult getUniformResult(linalg::LinalgOp op) {
  // With any other map, some elements may keep their old values.
  if (op->getNumResults() != 1 ||
      !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isPermutation())
    return {};
  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  if (yielded.getParentBlock() != op.getBlock() ||
      matchPattern(yielded, m_Constant()))
    return getElement(yielded);
  auto argument = dyn_cast<BlockArgument>(yielded);
  return argument ? getUniformElement(op.getMatchingOpOperand(argument)->get())
                  : nullptr;
}

OpFoldResult getUniformElement(Value array) {
  if (!isa<ShapedType>(array.getType()))
    return getElement(array);
  if (SplatElementsAttr splat; matchPattern(array, m_Constant(&splat)))
    return splat.getSplatValue<Attribute>();
  Operation *producer = array.getDefiningOp();
  if (isa_and_present<tensor::SplatOp, tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp>(producer))
    return getUniformElement(producer->getOperand(0));
  auto op = dyn_cast_if_present<linalg::LinalgOp>(producer);
  return op ? getUniformResult(op) : nullptr;
}

} // namespace mlir::pool
