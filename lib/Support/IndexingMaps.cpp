#include "Support/IndexingMaps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pool {

static bool hasNonPositiveDivisor(AffineMap map) {
  bool found = false;
  map.walkExprs([&](AffineExpr part) {
    if (!llvm::is_contained({AffineExprKind::Mod, AffineExprKind::FloorDiv,
                             AffineExprKind::CeilDiv},
                            part.getKind()))
      return;
    auto divisor =
        dyn_cast<AffineConstantExpr>(cast<AffineBinaryOpExpr>(part).getRHS());
    found |= divisor && divisor.getValue() <= 0;
  });
  return found;
}

LogicalResult verifyIndexingMaps(Operation *root) {
  WalkResult result = root->walk([](linalg::LinalgOp op) -> WalkResult {
    if (llvm::any_of(op.getIndexingMapsArray(), hasNonPositiveDivisor))
      return op.emitOpError("has an indexing map with a non-positive divisor");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

} // namespace mlir::pool
