#include "pool/Analysis/PoolingMatcher.h"

#include "Analysis/CombinerMatcher.h"
#include "Analysis/LinearForm.h"
#include "Analysis/Overlap.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Geometry.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::createStringError;
using llvm::Error;

static Error checkArray(Value array) {
  Type element = getElementTypeOrSelf(array);
  if (!isCoreType(element))
    return createStringError(
        llvm::formatv("elements of type {0} are not pooled", element));
  auto memref = dyn_cast<MemRefType>(array.getType());
  if (memref ? !memref.isStrided() : !isa<RankedTensorType>(array.getType()))
    return createStringError(
        "an operand is neither a tensor nor a strided memref");
  return Error::success();
}

/// Finds the one array that the tap is a function of.
static Error matchInput(linalg::LinalgOp op, PoolingDescription &pooling) {
  SetVector<OpOperand *> arrays;
  bool isElementwise = true;
  walkSources(pooling.tap, op.getBlock(), [&](Value value) {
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
    return createStringError("a tap depends on more than an input's element");
  if (arrays.size() != 1)
    return createStringError(
        llvm::formatv("a tap is made of {0} arrays", arrays.size()));
  pooling.input = arrays.front();
  Operation *maker = pooling.tap.getDefiningOp();
  if (isa_and_present<CastOpInterface>(maker) &&
      isa<arith::ArithDialect>(maker->getDialect()) &&
      maker->getOperand(0) == op.getMatchingBlockArgument(pooling.input))
    pooling.cast = maker;
  return checkArray(pooling.input->get());
}

/// Reads the input's index on one dimension, and marks its loops in `used`.
static llvm::Expected<PoolingAxis> matchAxis(linalg::LinalgOp op,
                                             AffineExpr index,
                                             AffineMap outputMap,
                                             llvm::SmallBitVector &used) {
  std::optional<LinearForm> form = getLinearForm(index, op.getNumLoops());
  if (!form ||
      llvm::any_of(*form, [](int64_t x) { return x < 0 || x > kMaxExtent; }))
    return createStringError(
        "an index of the input is not a sum with positive factors");
  PoolingAxis axis;
  axis.offset = form->pop_back_val();
  for (auto [loop, factor] : llvm::enumerate(*form)) {
    if (factor == 0)
      continue;
    std::optional<unsigned> outputDim =
        outputMap.getResultPosition(getAffineDimExpr(loop, op.getContext()));
    if (used.test(loop) || (outputDim ? axis.outputDim : axis.windowLoop))
      return createStringError(
          "its loops do not pair up with the input's dimensions");
    used.set(loop);
    (outputDim ? axis.outputDim : axis.windowLoop) = outputDim.value_or(loop);
    (outputDim ? axis.stride : axis.dilation) = factor;
  }
  return axis;
}

static Error matchAxes(linalg::LinalgOp op, PoolingDescription &pooling) {
  AffineMap outputMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!outputMap.isProjectedPermutation())
    return createStringError("an index of the output is not a single loop");
  llvm::SmallBitVector used(op.getNumLoops());
  for (AffineExpr index :
       op.getMatchingIndexingMap(pooling.input).getResults()) {
    llvm::Expected<PoolingAxis> axis = matchAxis(op, index, outputMap, used);
    if (!axis)
      return axis.takeError();
    pooling.axes.push_back(*axis);
  }
  for (auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!used.test(loop) && (size != 1 || outputMap.isFunctionOfDim(loop)))
      return createStringError("one of its loops does not move in the input");

  auto pooled =
      llvm::count_if(pooling.axes, std::not_fn(&PoolingAxis::passesThrough));
  bool hasWindow = llvm::any_of(pooling.axes, [](const PoolingAxis &axis) {
    return axis.windowLoop || axis.stride > 1;
  });
  if (!hasWindow || pooled > 8)
    return createStringError(hasWindow ? "it pools more than 8 dimensions"
                                       : "it has no window");

  SmallVector<unsigned> windowLoops;
  for (const PoolingAxis &axis : pooling.axes)
    if (axis.windowLoop)
      windowLoops.push_back(*axis.windowLoop);
  if (pooling.combiner.ties && !llvm::is_sorted(windowLoops))
    return createStringError(
        "which zero it returns depends on its loops' order, "
        "and that is not row-major");
  return Error::success();
}

llvm::Expected<PoolingDescription> matchPooling(linalg::LinalgOp op) {
  if (op.getNumDpsInits() != 1)
    return createStringError("it does not have exactly one output");
  if (!op.hasPureTensorSemantics() && !op.hasPureBufferSemantics())
    return createStringError("it mixes tensors and memrefs");
  Block *block = op.getBlock();
  if (!llvm::all_of(*block, [](Operation &inner) {
        return isMemoryEffectFree(&inner) && inner.getNumRegions() == 0;
      }))
    return createStringError("its body has side effects or control flow");
  if (Error error = checkArray(op.getDpsInits().front()))
    return error;

  llvm::Expected<CombinedTap> combined =
      matchCombiner(block->getTerminator()->getOperand(0),
                    op.getRegionOutputArgs().front(), block);
  if (!combined)
    return combined.takeError();
  PoolingDescription pooling;
  pooling.combiner = combined->combiner;
  pooling.tap = combined->tap;
  if (Error error = matchInput(op, pooling))
    return error;
  if (Error error = matchAxes(op, pooling))
    return error;
  if (op.hasPureBufferSemantics()) {
    Overlap overlap =
        findOverlap(op, pooling.input->get(), op.getDpsInits().front());
    if (overlap == Overlap::Likely)
      return createStringError("it reads the buffer that it writes");
    pooling.mayOverlap = overlap == Overlap::Possible;
  }
  return pooling;
}

} // namespace mlir::pool
