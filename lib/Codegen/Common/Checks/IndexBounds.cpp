#include "Codegen/Common/Checks/IndexBounds.h"

#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// A lower and an upper bound of `index`, both inclusive, where each loop runs
/// from 0 to its entry in `last`.
static std::pair<Int, Int> getBounds(AffineExpr index, ArrayRef<Int> last) {
  if (auto loop = dyn_cast<AffineDimExpr>(index))
    return {0, last[loop.getPosition()]};
  if (auto constant = dyn_cast<AffineConstantExpr>(index))
    return {constant.getValue(), constant.getValue()};
  auto binary = cast<AffineBinaryOpExpr>(index);
  auto [least, most] = getBounds(binary.getLHS(), last);
  auto [otherLeast, other] = getBounds(binary.getRHS(), last);
  if (index.getKind() == AffineExprKind::Add)
    return {least + otherLeast, most + other};
  if (index.getKind() == AffineExprKind::Mul)
    return {min(least * other, most * other), max(least * other, most * other)};
  Int divisor = max(other, 1);
  if (index.getKind() == AffineExprKind::Mod)
    return {0, select(least >= 0, min(most, divisor - 1), divisor - 1)};
  Int rounding = index.getKind() == AffineExprKind::CeilDiv ? divisor - 1 : 0;
  auto divide = [&](Int x) {
    return max(x + rounding, 0) / divisor -
           ceilDiv(max(0 - x - rounding, 0), divisor);
  };
  return {divide(least), divide(most)};
}

/// Whether some iteration is sure to reach each bound that `getBounds` gives
/// for `index`. That fails if a loop appears twice, since the bounds treat the
/// two as independent.
static bool hasTightBounds(AffineExpr index) {
  llvm::SmallDenseSet<AffineExpr> loops;
  bool isTight = true;
  index.walk([&](AffineExpr part) {
    if (isa<AffineDimExpr>(part))
      isTight &= loops.insert(part).second;
    else if (part.getKind() == AffineExprKind::Mod)
      isTight &= isa<AffineDimExpr>(cast<AffineBinaryOpExpr>(part).getLHS());
  });
  return isTight;
}

static Bool fitsAt(IRBuilder &b, AffineExpr index, Int size, ValueRange point) {
  Int value(b, affine::AffineApplyOp::create(
                   b, AffineMap::get(point.size(), 0, index), point));
  return Interval{0, size}.contains(value);
}

/// Emits loops that test `index` in every iteration. `outer` has the positions
/// of the loops that are already open.
static Value fitsEverywhere(IRBuilder &b, AffineExpr index, Int size,
                            ArrayRef<Int> last, const Values &outer) {
  size_t loop = outer.size();
  if (loop == last.size())
    return fitsAt(b, index, size, outer).get(b);
  Int count = index.isFunctionOfDim(loop) ? last[loop] + 1 : 1;
  auto tryNext = [&](Int position, ValueRange soFar) -> Values {
    Values point = outer;
    point.push_back(position.get(b));
    Bool fits(b, fitsEverywhere(b, index, size, last, point));
    return {(Bool(b, soFar.front()) & fits).get(b)};
  };
  return accumulate(b, {0, count}, 1, Bool(true).get(b), tryNext).front();
}

IndexBounds::IndexBounds(IRBuilder &b, linalg::LinalgOp op)
    : b(b), last(op.getNumLoops(), 0) {
  Evaluator evaluator(op, &b);
  SmallVector<std::pair<AffineExpr, Int>> computed;
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dim, index] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      Int size = evaluator.getDim(operand.get(), static_cast<int64_t>(dim));
      if (auto loop = dyn_cast<AffineDimExpr>(index))
        last[loop.getPosition()] = size - 1;
      else if (index.isPureAffine() && isa<AffineBinaryOpExpr>(index))
        computed.emplace_back(index, size);
    }
  if (computed.empty())
    return;

  Bool hasNoIterations = false;
  for (Int end : last)
    hasNoIterations = hasNoIterations | (end < 0);
  for (auto [index, size] : computed) {
    auto [least, most] = getBounds(index, last);
    Bool isSure = hasNoIterations | ((least >= 0) & (most < size));
    if (!isSure.isTrue())
      (hasTightBounds(index) ? regular : irregular)
          .push_back({index, size, isSure});
  }
}

Bool IndexBounds::testRegularIndices() const {
  Bool fits = true;
  for (const ComputedIndex &index : regular)
    fits = fits & index.isSurelyInside;
  return fits;
}

Bool IndexBounds::testIrregularIndicesInLoops() const {
  Bool fits = true;
  for (const ComputedIndex &index : irregular) {
    auto decide = [&](bool isKnown) -> Values {
      return {isKnown
                  ? Bool(true).get(b)
                  : fitsEverywhere(b, index.expression, index.size, last, {})};
    };
    Values decided = choose(b, index.isSurelyInside, b.getI1Type(), decide);
    fits = fits & Bool(b, decided.front());
  }
  return fits;
}

Bool IndexBounds::testIrregularIndicesInBody() const {
  if (irregular.empty())
    return true;
  Values point;
  for (size_t loop : llvm::seq(last.size()))
    point.push_back(linalg::IndexOp::create(b, loop));
  Bool fits = true;
  for (const ComputedIndex &index : irregular)
    fits = fits & fitsAt(b, index.expression, index.size, point);
  return fits;
}

} // namespace mlir::pool
