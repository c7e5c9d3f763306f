// Recognizes how torch-mlir finds the indices of a max pooling. After the
// pooling, a second generic runs over the same windows:
//
//   best == -1 ? (input[tap] == maximum ? index of tap : best) : best
//
// It finds the indices that `pool.reduce_window` gives, except that it leaves
// -1 where the maximum is NaN.

#include "Analysis/FormMatchers.h"

#include "Analysis/LinearForm.h"
#include "Analysis/UniformElement.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Geometry.h"

namespace mlir::pool {

using llvm::createStringError;
using llvm::Error;

namespace {
/// The parts of a search's body.
struct SearchBody {
  /// Reads the tap.
  tensor::ExtractOp extract;
  /// The operand whose element the tap is compared with.
  OpOperand *maxima;
  /// The index that is stored if the two are equal.
  Value index;
};

/// A float maximum that pads nothing, and does nothing else to its input.
struct PlainMaximum {
  Value input;
  Geometry geometry;
};
} // namespace

static bool isMinusOne(OpFoldResult value) {
  return value && isConstantIntValue(value, -1);
}

static std::optional<SearchBody> matchSearchBody(linalg::GenericOp op) {
  if (op.getNumDpsInits() != 1)
    return std::nullopt;
  Value best = op.getRegionOutputArgs().front();
  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  auto outer = yielded.getDefiningOp<arith::SelectOp>();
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

  for (auto [tap, maximum] : {std::pair(isHit.getLhs(), isHit.getRhs()),
                              {isHit.getRhs(), isHit.getLhs()}}) {
    auto extract = tap.getDefiningOp<tensor::ExtractOp>();
    auto argument = dyn_cast<BlockArgument>(maximum);
    if (extract && argument && argument.getOwner() == op.getBlock())
      return SearchBody{extract, op.getMatchingOpOperand(argument),
                        inner.getTrueValue()};
  }
  return std::nullopt;
}

bool hasIndexSearchBody(linalg::GenericOp op) {
  return matchSearchBody(op).has_value();
}

static std::optional<PlainMaximum> matchPlainMaximum(ReduceWindowOp op) {
  if (op.getCombiner() != Combiner::MaximumF || op.getAccumulate() ||
      op.getIndices() || op.getBins() || op.getOverhang() ||
      !isIdentity(op.getPrologue()) || !isIdentity(op.getEpilogue()))
    return std::nullopt;
  Evaluator evaluator;
  Geometry geometry = op.getGeometry(evaluator);
  for (const AxisGeometry &axis : geometry.axes)
    if (!axis.padLow.is(0) || !axis.padHigh.is(0))
      return std::nullopt;
  return PlainMaximum{op.getInput(), geometry};
}

static std::optional<PlainMaximum> matchPlainMaximum(linalg::LinalgOp op) {
  std::optional<PoolingDescription> pooling =
      llvm::expectedToOptional(matchWindows(op));
  if (!pooling || pooling->combiner.kind != Combiner::MaximumF ||
      pooling->combiner.skipsNaNTaps || !isa<BlockArgument>(pooling->tap) ||
      getUniformElement(op.getDpsInits().front()) !=
          OpFoldResult(getIdentity(Combiner::MaximumF, pooling->tap.getType())))
    return std::nullopt;

  PlainMaximum maximum{pooling->input->get(), {}};
  SmallVector<int64_t> loopSizes = op.getStaticLoopRanges();
  for (auto [dim, axis] : llvm::enumerate(pooling->axes)) {
    int64_t window = axis.windowLoop ? loopSizes[*axis.windowLoop] : 1;
    if (axis.outputDim != dim || axis.offset != 0 ||
        ShapedType::isDynamic(window))
      return std::nullopt;
    if (axis.passesThrough())
      continue;
    maximum.geometry.dims.push_back(dim);
    maximum.geometry.axes.push_back({Evaluator().getDim(maximum.input, dim),
                                     Int::unknown(), window, axis.stride,
                                     axis.dilation});
  }
  return maximum;
}

/// The maximum may or may not have been converted to the core op yet.
static std::optional<PlainMaximum> matchProducerOfMaxima(Value maxima) {
  if (auto core = maxima.getDefiningOp<ReduceWindowOp>())
    return matchPlainMaximum(core);
  if (auto op = maxima.getDefiningOp<linalg::LinalgOp>())
    return matchPlainMaximum(op);
  return std::nullopt;
}

/// The axes that `op` must have in order to visit the windows of `geometry`:
/// first a loop for each dimension of the output, then one for each of the
/// window. Returns nothing if its loops are not of that number and size.
static std::optional<SmallVector<PoolingAxis, 5>>
getSearchAxes(linalg::GenericOp op, const Geometry &geometry, unsigned rank) {
  SmallVector<int64_t> loopSizes = op.getStaticLoopRanges();
  if (loopSizes.size() != rank + geometry.dims.size() ||
      op.getIndexingMapsArray().back() !=
          AffineMap::getMultiDimIdentityMap(loopSizes.size(), op.getContext())
              .getMajorSubMap(rank))
    return std::nullopt;

  SmallVector<PoolingAxis, 5> axes(rank);
  for (auto [dim, axis] : llvm::enumerate(axes))
    axis.outputDim = dim;
  for (auto [i, dim, window] : llvm::enumerate(geometry.dims, geometry.axes)) {
    if (!window.window.is(loopSizes[rank + i]) ||
        !product({window.input, window.stride, window.dilation}).getConstant())
      return std::nullopt;
    axes[dim].windowLoop = rank + i;
    axes[dim].stride = window.stride.constantOr(0);
    axes[dim].dilation = window.dilation.constantOr(0);
  }
  return axes;
}

/// Whether `value` is the sum of the loops of `op`, each times its entry in
/// `factors`. The factor of a loop with one iteration does not matter, since
/// its index is 0 and may have been folded away.
static bool isSumOfLoops(linalg::GenericOp op, Value value,
                         ArrayRef<int64_t> factors) {
  std::optional<LinearForm> found = getLinearForm(value, op);
  if (!found || found->back() != 0)
    return false;
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (size != 1 && (*found)[loop] != factors[loop])
      return false;
  return true;
}

/// Checks that the body reads the tap that `axes` say, and that the index it
/// stores is that tap's row-major position among the pooled dimensions.
static Error checkSearchIndices(linalg::GenericOp op, SearchBody body,
                                ArrayRef<PoolingAxis> axes) {
  ShapedType input = body.extract.getTensor().getType();
  SmallVector<int64_t> indexFactors(op.getNumLoops(), 0);
  // `Int` wraps around where `int64_t` would overflow.
  Int rowMajorStride = 1;
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(axes.size()))) {
    const PoolingAxis &axis = axes[dim];
    SmallVector<int64_t> tapFactors(op.getNumLoops(), 0);
    tapFactors[dim] = axis.stride;
    if (axis.windowLoop) {
      tapFactors[*axis.windowLoop] = axis.dilation;
      for (unsigned loop : {dim, *axis.windowLoop})
        indexFactors[loop] = (rowMajorStride * tapFactors[loop]).constantOr(0);
      rowMajorStride = rowMajorStride * input.getDimSize(dim);
    }
    if (!isSumOfLoops(op, body.extract.getIndices()[dim], tapFactors))
      return createStringError(
          "it searches other elements than those of the max pooling's windows");
  }
  if (!isSumOfLoops(op, body.index, indexFactors))
    return createStringError("the index that it stores is not the row-major "
                             "position over the pooled dimensions");
  return Error::success();
}

llvm::Expected<IndexSearchDescription> matchIndexSearch(linalg::GenericOp op) {
  if (Error error = checkIsStaticOnTensors(op))
    return error;
  if (Error error = checkBodyIsPure(op))
    return error;
  Value output = op.getOutputs().front();
  if (!getElementTypeOrSelf(output).isSignlessInteger(64) ||
      !isMinusOne(getUniformElement(output)))
    return createStringError(
        "it searches for indices, but its output is not i64 filled with -1");

  SearchBody body = *matchSearchBody(op);
  Value input = body.extract.getTensor();
  std::optional<PlainMaximum> maximum =
      matchProducerOfMaxima(body.maxima->get());
  if (!maximum || maximum->input != input ||
      op.getMatchingIndexingMap(body.maxima) !=
          op.getIndexingMapsArray().back())
    return createStringError(
        "the values that it searches for are not those of a plain, unpadded "
        "max pooling of the same tensor");
  std::optional<SmallVector<PoolingAxis, 5>> axes = getSearchAxes(
      op, maximum->geometry, cast<ShapedType>(input.getType()).getRank());
  if (!axes)
    return createStringError("its loops are not those of the max pooling, or "
                             "that pooling's sizes are not static");
  if (Error error = checkSearchIndices(op, body, *axes))
    return error;
  return IndexSearchDescription{input, body.maxima->get(), *axes};
}

} // namespace mlir::pool
