// Flattens affine expressions and `arith` ops to linear forms.

#include "Analysis/LinearForm.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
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

/// The longest chain of ops that `toAffine` follows. It visits a shared operand
/// once for each use, so without a limit it could take exponential time.
static constexpr int kMaxIndexDepth = 12;

/// Rewrites `value`, which `block` computes, as an affine expression of the
/// loops. Returns null unless it only adds loops and constants, and multiplies
/// them by constants.
static AffineExpr toAffine(Value value, Block *block, int depth) {
  MLIRContext *context = value.getContext();
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return getAffineConstantExpr(*constant, context);
  Operation *op = value.getDefiningOp();
  // Arithmetic on narrower integers may wrap around, which is not linear.
  if (!op || op->getBlock() != block || depth > kMaxIndexDepth ||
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
