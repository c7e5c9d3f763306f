// The search that follows a maximum, as a generic over the same windows:
//
//   best == -1 ? (input[tap] == maximum ? index of tap : best) : best
//
// It finds what the core op's indices hold, except that it finds no NaN.

#include "Conversion/LinalgToPool/Gathers.h"

#include "Analysis/LinearForm.h"
#include "Conversion/LinalgToPool/LinalgValues.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Scalars.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

namespace {
struct Search {
  ReduceWindowOp maximum;
  tensor::ExtractOp extract;
  Value index;
};
} // namespace

static bool isMinusOne(OpFoldResult value) {
  return value && isConstantIntValue(value, -1);
}

static std::optional<Search> matchBody(linalg::GenericOp op) {
  Value best = op.getRegionOutputArgs().front();
  auto outer = op.getBlock()
                   ->getTerminator()
                   ->getOperand(0)
                   .getDefiningOp<arith::SelectOp>();
  auto inner =
      outer ? outer.getTrueValue().getDefiningOp<arith::SelectOp>() : nullptr;
  if (!inner || outer.getFalseValue() != best || inner.getFalseValue() != best)
    return std::nullopt;
  auto isUnset = outer.getCondition().getDefiningOp<arith::CmpIOp>();
  auto isHit = inner.getCondition().getDefiningOp<arith::CmpFOp>();
  if (!isUnset || isUnset.getPredicate() != arith::CmpIPredicate::eq ||
      isUnset.getLhs() != best || !isMinusOne(isUnset.getRhs()) || !isHit ||
      isHit.getPredicate() != arith::CmpFPredicate::OEQ)
    return std::nullopt;

  for (auto [tap, other] : {std::pair(isHit.getLhs(), isHit.getRhs()),
                            {isHit.getRhs(), isHit.getLhs()}}) {
    auto extract = tap.getDefiningOp<tensor::ExtractOp>();
    auto argument = dyn_cast<BlockArgument>(other);
    if (!extract || !argument || argument.getOwner() != op.getBlock())
      continue;
    OpOperand *operand = op.getMatchingOpOperand(argument);
    auto maximum = operand->get().getDefiningOp<ReduceWindowOp>();
    if (maximum &&
        op.getMatchingIndexingMap(operand) == op.getIndexingMapsArray().back())
      return Search{maximum, extract, inner.getTrueValue()};
  }
  return std::nullopt;
}

/// Whether the search, whose loops are the outputs and then the windows, reads
/// the maximum's taps and gives their indices in the plane.
static bool searchesSameWindows(linalg::GenericOp op, Search search) {
  Evaluator evaluator;
  Geometry geometry = search.maximum.getGeometry(evaluator);
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  size_t rank = geometry.outputShape.size();
  if (sizes.size() != rank + geometry.dims.size() ||
      op.getIndexingMapsArray().back() !=
          AffineMap::getMultiDimIdentityMap(sizes.size(), op.getContext())
              .getMajorSubMap(rank))
    return false;
  // A loop of one iteration may have been folded away.
  auto computes = [&](Value value, const LinearForm &expected) {
    std::optional<LinearForm> found = getLinearForm(value, op);
    return found && found->back() == 0 &&
           llvm::all_of(llvm::seq(sizes.size()), [&](size_t loop) {
             return sizes[loop] == 1 || (*found)[loop] == expected[loop];
           });
  };

  LinearForm index(sizes.size(), 0);
  int64_t planeStride = 1;
  size_t axes = geometry.axes.size();
  for (size_t dim : llvm::reverse(llvm::seq(rank))) {
    LinearForm position(sizes.size(), 0);
    position[dim] = 1;
    if (llvm::is_contained(geometry.dims, dim)) {
      const AxisGeometry &axis = geometry.axes[--axes];
      size_t window = rank + axes;
      if (!axis.padLow.is(0) || !axis.padHigh.is(0) ||
          !axis.window.is(sizes[window]) ||
          !(axis.input * axis.stride * axis.dilation).getConstant())
        return false;
      position[dim] = axis.stride.constantOr(0);
      position[window] = axis.dilation.constantOr(0);
      for (size_t loop : {dim, window})
        index[loop] = (Int(position[loop]) * planeStride).constantOr(0);
      planeStride = (axis.input * planeStride).constantOr(0);
    }
    if (!computes(search.extract.getIndices()[dim], position))
      return false;
  }
  return computes(search.index, index);
}

ReduceWindowOp convertIndexSearch(RewriterBase &rewriter,
                                  linalg::GenericOp op) {
  if (op.getNumResults() != 1 || !op.hasPureTensorSemantics() ||
      !getElementTypeOrSelf(op.getResult(0)).isSignlessInteger(64) ||
      !isMinusOne(getUniformElement(op.getOutputs().front())) ||
      !llvm::all_of(
          *op.getBlock(),
          [](Operation &inner) { return isMemoryEffectFree(&inner); }) ||
      llvm::any_of(op.getStaticLoopRanges(),
                   [](int64_t size) { return size < 1; }))
    return {};
  std::optional<Search> search = matchBody(op);
  if (!search)
    return {};
  ReduceWindowOp old = search->maximum;
  if (old.getCombiner() != Combiner::MaximumF || old.getAccumulate() ||
      old.getIndices() || old.getBins() || old.getOverhang() ||
      !isIdentity(old.getPrologue()) || !isIdentity(old.getEpilogue()) ||
      old.getInput() != search->extract.getTensor() ||
      !searchesSameWindows(op, *search))
    return {};

  // The old op stays for other users of the maximum, since it orders the zeros.
  IRBuilder b(op.getLoc(), op);
  Evaluator evaluator(op, &b);
  Geometry geometry = old.getGeometry(evaluator);
  Value values = createEmpty(b, geometry.outputShape, old.getAccumulatorType());
  Value places = createEmpty(b, geometry.outputShape, b.getI64Type());
  auto core = ReduceWindowOp::create(b, Combiner::MaximumF, old.getInput(),
                                     ValueRange{values, places});
  core.setGeometry(geometry);

  auto dropNaN = [&](ValueRange elements) -> SmallVector<Value> {
    Value isNaN = arith::CmpFOp::create(b, arith::CmpFPredicate::UNO,
                                        elements[0], elements[0]);
    Value none = createIntSplat(b, b.getI64Type(), -1);
    return {arith::SelectOp::create(b, isNaN, none, elements[1])};
  };
  Value found =
      emitElementwise(b, core.getResult(0), core.getResult(1), dropNaN)[0];
  op.getResult(0).replaceAllUsesWith(
      castArray(b, found, op.getResult(0).getType()));
  eraseIfDead(rewriter, op);
  return core;
}

} // namespace mlir::pool
