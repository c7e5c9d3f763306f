#include "Dialect/Utils/Divisors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IntegerSet.h"

namespace mlir::pool {

static bool dividesByNonPositive(AffineExpr expr) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return false;
  bool divides = expr.getKind() != AffineExprKind::Add &&
                 expr.getKind() != AffineExprKind::Mul;
  auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  return (divides && divisor && divisor.getValue() <= 0) ||
         dividesByNonPositive(binary.getLHS()) ||
         dividesByNonPositive(binary.getRHS());
}

bool hasNonPositiveDivisor(Operation *op) {
  if (!isa_and_present<affine::AffineDialect, linalg::LinalgDialect>(
          op->getDialect()))
    return false;
  SmallVector<AffineExpr> exprs;
  op->getAttrDictionary().walk(
      [&](AffineMapAttr map) {
        llvm::append_range(exprs, map.getValue().getResults());
      },
      [&](IntegerSetAttr set) {
        llvm::append_range(exprs, set.getValue().getConstraints());
      });
  return llvm::any_of(exprs, dividesByNonPositive);
}

LogicalResult verifyDivisors(Operation *root) {
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (hasNonPositiveDivisor(op))
      return emitError(op->getLoc(),
                       "an affine expression has a non-positive divisor");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

} // namespace mlir::pool
