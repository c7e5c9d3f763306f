#include "Analysis/PoolingMatcher.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Geometry.h"
#include "mlir/IR/AffineExprVisitor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

/// Reads `expr` as `outputLoop * stride + windowLoop * dilation`.
static std::optional<PoolingMatch::PooledDim>
matchPooledDim(linalg::LinalgOp op, AffineExpr expr, int64_t dim,
               unsigned outputLoop) {
  SimpleAffineExprFlattener flattener(op.getNumLoops(), /*numSymbols=*/0);
  if (failed(flattener.walkPostOrder(expr)) || flattener.numLocals != 0)
    return std::nullopt;
  SmallVector<int64_t, 8> factors = flattener.operandExprStack.back();
  int64_t stride = std::exchange(factors[outputLoop], 0);
  auto *window = llvm::find_if(factors, [](int64_t x) { return x != 0; });
  if (window == factors.end() || window + 1 == factors.end())
    return std::nullopt;
  int64_t dilation = *window;
  if (std::min(stride, dilation) < 1 || std::max(stride, dilation) > kMaxExtent)
    return std::nullopt;
  return {
      {dim, static_cast<unsigned>(window - factors.begin()), stride, dilation}};
}

static bool isSupportedType(Value value) {
  Type element = getElementTypeOrSelf(value);
  auto memref = dyn_cast<MemRefType>(value.getType());
  return isPoolableType(element) && element.isSignlessIntOrFloat() &&
         (!memref || memref.isStrided());
}

std::optional<PoolingMatch> matchPooling(linalg::LinalgOp op) {
  if (!op->getName().getStringRef().starts_with("linalg.pooling_") ||
      !(op.hasPureTensorSemantics() || op.hasPureBufferSemantics()))
    return std::nullopt;
  PoolingMatch match{op.getDpsInputOperand(0), {}, Combiner::AddF, {}};
  OpOperand *output = op.getDpsInitOperand(0);
  if (!isSupportedType(match.input->get()) || !isSupportedType(output->get()))
    return std::nullopt;

  AffineMap inputMap = op.getMatchingIndexingMap(match.input);
  AffineMap outputMap = op.getMatchingIndexingMap(output);
  for (auto [dim, expr] : llvm::enumerate(inputMap.getResults())) {
    if (expr == outputMap.getResult(dim))
      continue;
    auto pooled = matchPooledDim(op, expr, static_cast<int64_t>(dim),
                                 outputMap.getDimPosition(dim));
    if (!pooled)
      return std::nullopt;
    match.dims.push_back(*pooled);
  }

  // The combiners are named after the `arith` ops.
  Operation *last =
      op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  std::optional<Combiner> combiner =
      last ? symbolizeCombiner(last->getName().stripDialect()) : std::nullopt;
  if (!combiner || match.dims.empty() ||
      last->getOperand(0) != op.getMatchingBlockArgument(output))
    return std::nullopt;
  match.combiner = *combiner;
  match.tap = last->getOperand(1);
  Value element = op.getMatchingBlockArgument(match.input);
  Operation *cast = match.tap.getDefiningOp();
  if (cast ? !llvm::equal(cast->getOperands(), ValueRange(element))
           : match.tap != element)
    return std::nullopt;
  return match;
}

} // namespace mlir::pool
