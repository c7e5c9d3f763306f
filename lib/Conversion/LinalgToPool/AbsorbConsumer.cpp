// Moves an elementwise op into the epilogue of the core op before it.

#include "Conversion/LinalgToPool/Absorb.h"

#include "Conversion/LinalgToPool/LinalgValues.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Divisors.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pool {

/// Whether an epilogue can look up the elements of `operand`, such as a factor
/// for each channel. A whole tensor is better read by a loop of its own.
static bool isLookupTable(linalg::LinalgOp consumer, OpOperand *operand,
                          ShapedType pooled) {
  AffineMap map = consumer.getMatchingIndexingMap(operand);
  auto type = cast<ShapedType>(operand->get().getType());
  if (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
      !type.hasStaticShape() || !type.getElementType().isSignlessIntOrFloat())
    return false;
  int64_t varying = 0;
  for (auto [index, size] : llvm::zip_equal(map.getResults(), type.getShape()))
    if (auto loop = dyn_cast<AffineDimExpr>(index)) {
      if (pooled.getDimSize(loop.getPosition()) != size)
        return false;
      varying += size > 1;
    }
  return varying <
         llvm::count_if(
             pooled.getShape(), [](int64_t size) { return size != 1; });
}

/// Whether `map` reads the element at the loops' own position. Front ends index
/// a unit dimension with 0.
static bool isElementwise(AffineMap map, ShapedType type) {
  return map.getNumResults() == map.getNumDims() &&
         llvm::all_of(llvm::seq(map.getNumDims()), [&](unsigned dim) {
           AffineExpr index = map.getResult(dim);
           return index == getAffineDimExpr(dim, map.getContext()) ||
                  (index == 0 && type.getDimSize(dim) == 1);
         });
}

static bool canAbsorb(ReduceWindowOp core, linalg::LinalgOp consumer) {
  Value pooled = core.getResult(0);
  if (consumer->getBlock() != core->getBlock() ||
      consumer->getNumResults() != 1 || !consumer.hasPureTensorSemantics() ||
      consumer.getNumReductionLoops() != 0 ||
      !consumer.getMatchingIndexingMap(consumer.getDpsInitOperand(0))
           .isIdentity())
    return false;
  auto type = cast<ShapedType>(consumer->getResult(0).getType());
  Type element = type.getElementType();
  if (failed(verifyCompatibleShape(type, pooled.getType())) ||
      !isCoreType(element) ||
      (core.getAccumulate() && element != core.getAccumulatorType()))
    return false;
  auto canRead = [&](OpOperand *operand) {
    // With a stride, the consumer may be a pooling that waits for its own turn.
    if (!consumer.getMatchingIndexingMap(operand).isProjectedPermutation(
            /*allowZeroInResults=*/true))
      return false;
    if (operand->get() == pooled)
      return isElementwise(consumer.getMatchingIndexingMap(operand), type);
    return consumer.getMatchingBlockArgument(operand).use_empty() ||
           getUniformElement(operand->get()) ||
           isLookupTable(consumer, operand, cast<ShapedType>(pooled.getType()));
  };
  auto getPositions = [&](Value value) -> std::optional<ConstantIntRanges> {
    if (auto index = value.getDefiningOp<linalg::IndexOp>();
        index && index->getParentOp() == consumer)
      return getIndexRange(type.getDimSize(index.getDim()));
    return std::nullopt;
  };
  // A kernel cannot report a division by zero.
  return llvm::all_of(consumer.getOpOperandsMatchingBBargs(), canRead) &&
         llvm::all_of(
             consumer.getBlock()->without_terminator(), [&](Operation &op) {
               return (isScalarComputation(&op) &&
                       !mayTrapInRange(&op, getPositions)) ||
                      (isa<linalg::IndexOp, affine::AffineApplyOp,
                           affine::AffineMinOp, affine::AffineMaxOp>(op) &&
                       !hasNonPositiveDivisor(&op));
             });
}

/// Copies the body of `consumer` to the end of an epilogue that has made
/// `pooled`.
static Value inlineConsumer(IRBuilder &b, ReduceWindowOp core,
                            linalg::LinalgOp consumer, Value pooled) {
  IRMapping mapping;
  for (OpOperand *operand : consumer.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = consumer.getMatchingBlockArgument(operand);
    if (argument.use_empty())
      continue;
    if (operand->get() == core.getResult(0)) {
      mapping.map(argument, pooled);
    } else if (OpFoldResult uniform = getUniformElement(operand->get())) {
      mapping.map(argument, materialize(b, uniform));
    } else {
      auto getIndex = [&](AffineExpr index) -> Value {
        auto loop = dyn_cast<AffineDimExpr>(index);
        return loop ? PositionOp::create(b, loop.getPosition()) : Int(0).get(b);
      };
      mapping.map(argument,
                  tensor::ExtractOp::create(
                      b, operand->get(),
                      llvm::map_to_vector(
                          consumer.getMatchingIndexingMap(operand).getResults(),
                          getIndex)));
    }
  }
  Block *block = consumer.getBlock();
  for (auto index : block->getOps<linalg::IndexOp>())
    mapping.map(index.getResult(),
                PositionOp::create(b, index.getDim()).getResult());
  return cloneComputation(b, block->getTerminator()->getOperand(0), block,
                          mapping);
}

/// Affine ops have no form on vectors, but `arith` does.
static void expandAffineOps(Region &region) {
  RewritePatternSet patterns(region.getContext());
  populateAffineToStdConversionPatterns(patterns);
  walkAndApplyPatterns(region.getParentOp(), std::move(patterns));
}

bool absorbConsumer(RewriterBase &rewriter, ReduceWindowOp core) {
  Value pooled = core.getResult(0);
  // Others may ask for the result's sizes, which its destination has too.
  SetVector<Operation *> users(llvm::from_range, pooled.getUsers());
  users.remove_if(llvm::IsaPred<tensor::DimOp>);
  auto consumer =
      users.size() == 1 ? dyn_cast<linalg::LinalgOp>(users.front()) : nullptr;
  if (!consumer || core.getIndices() || !canAbsorb(core, consumer))
    return false;
  pooled.replaceUsesWithIf(core.getOutput(), [](OpOperand &use) {
    return isa<tensor::DimOp>(use.getOwner());
  });

  core->moveBefore(consumer);
  IRBuilder b(core.getLoc(), core);
  Extents sizes = getSizes(b, core, core.getOutput());
  checkAbsorbedSizes(b, consumer, sizes);
  extendEpilogue(b, core, [&](Value value) {
    return inlineConsumer(b, core, consumer, value);
  });
  expandAffineOps(core.getEpilogue());
  auto type = cast<ShapedType>(consumer->getResult(0).getType());
  if (!core.getAccumulate())
    setDestination(rewriter, core, sizes, type.getElementType());
  b.setInsertionPoint(consumer);
  consumer->getResult(0).replaceAllUsesWith(
      castArray(b, core.getResult(0), type));
  eraseIfDead(rewriter, consumer);
  return true;
}

} // namespace mlir::pool
