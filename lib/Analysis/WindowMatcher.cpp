// Recognizes a pooling with a sliding window. The body gives the combiner and
// the input, and the indexing maps give each dimension's stride and dilation.

#include "Analysis/FormMatchers.h"

#include "Analysis/CombinerMatcher.h"
#include "Analysis/LinearForm.h"
#include "Analysis/Overlap.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Geometry.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::createStringError;
using llvm::Error;

/// Refuses an operand whose type `pool.reduce_window` does not take.
static Error checkArrayType(Value array) {
  Type element = getElementTypeOrSelf(array);
  if (!isCoreType(element))
    return createStringError(
        llvm::formatv("the pool dialect has no pooling of {0}", element));
  auto memref = dyn_cast<MemRefType>(array.getType());
  if (memref ? !memref.isStrided() : !isa<RankedTensorType>(array.getType()))
    return createStringError(
        "an operand is neither a ranked tensor nor a strided memref");
  return Error::success();
}

/// The reason to refuse a `tap` that is computed from `count` arrays, not one.
static Error explainArrayCount(Value tap, size_t count) {
  if (count == 0)
    return createStringError(
        "the value that each step accumulates does not come from an input");
  if (count == 2 &&
      isa_and_present<arith::MulFOp, arith::MulIOp>(tap.getDefiningOp()))
    return createStringError(
        "each step multiplies two inputs, as a convolution does");
  return createStringError(llvm::formatv(
      "each step reads {0} inputs, and a pooling reads one", count));
}

/// Finds the one operand whose element `tap` is an elementwise function of.
static llvm::Expected<OpOperand *> findPooledOperand(linalg::LinalgOp op,
                                                     Value tap) {
  SetVector<OpOperand *> arrays;
  bool isElementwise = true;
  walkSources(tap, op.getBlock(), [&](Value value) {
    if (value.getParentBlock() != op.getBlock())
      return false;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      if (OpOperand *operand = op.getMatchingOpOperand(argument);
          !op.isScalar(operand))
        arrays.insert(operand);
    } else {
      isElementwise &= isScalarComputation(value.getDefiningOp());
    }
    return true;
  });
  if (!isElementwise)
    return createStringError("the value that each step accumulates is not an "
                             "elementwise function of an input's element");
  if (arrays.size() != 1)
    return explainArrayCount(tap, arrays.size());
  if (Error error = checkArrayType(arrays.front()->get()))
    return error;
  return arrays.front();
}

/// The op that computes `tap`, if it is an `arith` cast of `element`.
static Operation *findCast(Value tap, Value element) {
  Operation *producer = tap.getDefiningOp();
  bool isCast = isa_and_present<CastOpInterface>(producer) &&
                isa<arith::ArithDialect>(producer->getDialect()) &&
                producer->getOperand(0) == element;
  return isCast ? producer : nullptr;
}

/// Reads one result of the input's indexing map. It may use one loop over the
/// output and one over the window, neither of which another dimension uses.
/// Adds those loops to `usedLoops`.
static llvm::Expected<PoolingAxis> matchAxis(linalg::LinalgOp op,
                                             AffineExpr index,
                                             AffineMap outputMap,
                                             llvm::SmallBitVector &usedLoops) {
  std::optional<LinearForm> form = getLinearForm(index, op.getNumLoops());
  if (!form ||
      llvm::any_of(*form, [](int64_t x) { return x < 0 || x > kMaxExtent; }))
    return createStringError(
        "an index of the input is not position * stride + tap * dilation + "
        "offset, with constants from 0 to 2^48");
  PoolingAxis axis;
  axis.offset = form->pop_back_val();
  for (auto [loop, factor] : llvm::enumerate(*form)) {
    if (factor == 0)
      continue;
    if (usedLoops.test(loop))
      return createStringError("one loop indexes two dimensions of the input");
    usedLoops.set(loop);
    std::optional<unsigned> outputDim =
        outputMap.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    if (outputDim && !axis.outputDim) {
      axis.outputDim = outputDim;
      axis.stride = factor;
    } else if (!outputDim && !axis.windowLoop) {
      axis.windowLoop = loop;
      axis.dilation = factor;
    } else {
      return createStringError("an index of the input adds two loops over the "
                               "output, or two loops over the window");
    }
  }
  return axis;
}

/// Reads the indexing map of `input`, which must account for every loop.
static llvm::Expected<SmallVector<PoolingAxis, 5>>
matchAxes(linalg::LinalgOp op, OpOperand *input) {
  AffineMap outputMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!outputMap.isProjectedPermutation())
    return createStringError("an index of the output is not a single loop");
  SmallVector<PoolingAxis, 5> axes;
  llvm::SmallBitVector usedLoops(op.getNumLoops());
  for (AffineExpr index : op.getMatchingIndexingMap(input).getResults()) {
    llvm::Expected<PoolingAxis> axis =
        matchAxis(op, index, outputMap, usedLoops);
    if (!axis)
      return axis.takeError();
    axes.push_back(*axis);
  }
  // A reduction loop with a single iteration has no effect.
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!usedLoops.test(loop) && (size != 1 || outputMap.isFunctionOfDim(loop)))
      return createStringError("one of its loops does not index the input, so "
                               "it reads the same elements repeatedly");
  return axes;
}

/// Refuses windows that `pool.reduce_window` cannot express, or need not.
static Error checkWindows(const PoolingDescription &pooling) {
  if (llvm::none_of(pooling.axes, [](const PoolingAxis &axis) {
        return axis.windowLoop || axis.stride > 1;
      }))
    return createStringError("it is elementwise: it has no window or stride");
  size_t pooledDims =
      llvm::count_if(pooling.axes, std::not_fn(&PoolingAxis::passesThrough));
  if (pooledDims > kMaxPooledDims)
    return createStringError(
        llvm::formatv("it pools more than {0} dimensions", kMaxPooledDims));

  SmallVector<unsigned> windowLoops;
  for (const PoolingAxis &axis : pooling.axes)
    if (axis.windowLoop)
      windowLoops.push_back(*axis.windowLoop);
  if (pooling.combiner.ties && !llvm::is_sorted(windowLoops))
    return createStringError(
        "it keeps the first or the last of +0 and -0, and does not visit its "
        "window in row-major order");
  return Error::success();
}

llvm::Expected<PoolingDescription> matchWindows(linalg::LinalgOp op) {
  if (op.getNumDpsInits() != 1)
    return createStringError("it does not have exactly one output");
  if (!op.hasPureTensorSemantics() && !op.hasPureBufferSemantics())
    return createStringError("it mixes tensors and memrefs");
  if (Error error = checkBodyIsPure(op))
    return error;
  Value output = op.getDpsInits().front();
  if (Error error = checkArrayType(output))
    return error;

  llvm::Expected<CombinedTap> combined = matchCombiner(op);
  if (!combined)
    return combined.takeError();
  llvm::Expected<OpOperand *> input = findPooledOperand(op, combined->tap);
  if (!input)
    return input.takeError();
  llvm::Expected<SmallVector<PoolingAxis, 5>> axes = matchAxes(op, *input);
  if (!axes)
    return axes.takeError();
  PoolingDescription pooling{
      *input, *axes, combined->combiner, combined->tap,
      findCast(combined->tap, op.getMatchingBlockArgument(*input))};
  if (Error error = checkWindows(pooling))
    return error;

  if (op.hasPureBufferSemantics()) {
    Overlap overlap = findOverlap(op, pooling.input->get(), output);
    if (overlap == Overlap::Likely)
      return createStringError(
          "it reads the buffer that it writes, so its result may depend on "
          "the order of its loops");
    pooling.mayOverlap = overlap == Overlap::Possible;
  }
  return pooling;
}

} // namespace mlir::pool
