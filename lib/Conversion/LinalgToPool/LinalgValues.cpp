#include "Conversion/LinalgToPool/LinalgValues.h"

#include "mlir/IR/Matchers.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

OpFoldResult getUniformElement(Value array) {
  if (!isa<ShapedType>(array.getType()))
    return getAsOpFoldResult(array);
  if (SplatElementsAttr splat; matchPattern(array, m_Constant(&splat)))
    return splat.getSplatValue<Attribute>();
  if (auto splat = array.getDefiningOp<tensor::SplatOp>())
    return getUniformElement(splat.getInput());
  if (auto cast = array.getDefiningOp<tensor::CastOp>())
    return getUniformElement(cast.getSource());
  if (Operation *op = array.getDefiningOp();
      isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return getUniformElement(op->getOperand(0));

  // A fill, a broadcast or a copy, named or not, that sets every element.
  auto op = array.getDefiningOp<linalg::LinalgOp>();
  if (!op || op->getNumResults() != 1 ||
      !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isPermutation())
    return {};
  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  if (yielded.getParentBlock() != op.getBlock() ||
      matchPattern(yielded, m_Constant()))
    return getAsOpFoldResult(yielded);
  auto argument = dyn_cast<BlockArgument>(yielded);
  return argument ? getUniformElement(op.getMatchingOpOperand(argument)->get())
                  : nullptr;
}

Value materialize(IRBuilder &b, OpFoldResult scalar) {
  if (auto value = dyn_cast<Value>(scalar))
    return value;
  return arith::ConstantOp::create(b, cast<TypedAttr>(cast<Attribute>(scalar)));
}

Int getLoopSize(IRBuilder &b, linalg::LinalgOp op, unsigned loop) {
  if (int64_t size = op.getStaticLoopRanges()[loop]; ShapedType::isStatic(size))
    return size;
  // The verifier demands that some operand has the loop as a plain index.
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<unsigned> dim =
            op.getMatchingIndexingMap(&operand).getResultPosition(
                b.getAffineDimExpr(loop)))
      return Evaluator(op, &b).getDim(operand.get(), *dim);
  llvm_unreachable("a loop without a size");
}

} // namespace mlir::pool
