#include "Analysis/LinearForm.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/AffineExprVisitor.h"

namespace mlir::pool {

std::optional<LinearForm> getLinearForm(AffineExpr expr, unsigned numLoops) {
  SimpleAffineExprFlattener flattener(numLoops, /*numSymbols=*/0);
  if (!expr.isPureAffine() || failed(flattener.walkPostOrder(expr)) ||
      flattener.numLocals != 0)
    return std::nullopt;
  return flattener.operandExprStack.back();
}

/// Returns null for anything but sums and products of loops and constants.
static AffineExpr toAffine(Value value, Block *block, int depth) {
  MLIRContext *context = value.getContext();
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return getAffineConstantExpr(*constant, context);
  Operation *op = value.getDefiningOp();
  // Narrower integers may wrap around. Real index code is far from this deep.
  if (!op || op->getBlock() != block || depth > 12 ||
      !(value.getType().isIndex() || value.getType().isInteger(64)))
    return {};
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return getAffineDimExpr(index.getDim(), context);

  SmallVector<AffineExpr> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(toAffine(operand, block, depth + 1)))
      return {};
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    unsigned dims = apply.getMap().getNumDims();
    return apply.getMap().getResult(0).replaceDimsAndSymbols(
        ArrayRef(operands).take_front(dims),
        ArrayRef(operands).drop_front(dims));
  }
  if (isa<arith::IndexCastOp>(op))
    return operands[0];
  if (isa<arith::AddIOp>(op))
    return operands[0] + operands[1];
  if (isa<arith::SubIOp>(op))
    return operands[0] - operands[1];
  if (isa<arith::MulIOp>(op) &&
      llvm::any_of(operands, llvm::IsaPred<AffineConstantExpr>))
    return operands[0] * operands[1];
  return {};
}

std::optional<LinearForm> getLinearForm(Value value, linalg::LinalgOp op) {
  AffineExpr expr = toAffine(value, op.getBlock(), 0);
  return expr ? getLinearForm(expr, op.getNumLoops()) : std::nullopt;
}

} // namespace mlir::pool
