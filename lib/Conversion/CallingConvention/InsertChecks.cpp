// Adds the run-time checks of all but the front ops, which bring their own.

#include "pool/Conversion/Passes.h"

#include "Dialect/IR/Evaluator.h"
#include "Support/Lanes.h"
#include "Support/Scalars.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "pool/Conversion/Passes.h.inc"

static std::string describeFailure(Operation *op, StringRef message) {
  return (op->getName().getStringRef() + describePosition(op->getLoc()) + ": " +
          message)
      .str();
}

/// Upstream checks a reshape only where its sizes are static.
static void checkReshape(IRBuilder &b, Operation *op, ArrayRef<Int> newSizes,
                         Int oldSize) {
  Bool fits = true;
  Int size = 1;
  for (Int factor : newSizes) {
    fits = fits & (factor >= 0) & (factor <= INT64_MAX / max(size, 1));
    size = size * factor;
  }
  CheckOp::create(
      b, (fits & (size == oldSize)).get(b),
      describeFailure(op, "the new sizes do not multiply to the old ones"),
      ValueRange());
}

static void checkReshape(IRBuilder &b, memref::ExpandShapeOp op) {
  Evaluator evaluator(op, &b);
  for (auto [group, oldSize] : llvm::zip_equal(op.getReassociationIndices(),
                                               evaluator.getDims(op.getSrc())))
    checkReshape(b, op,
                 llvm::map_to_vector(group,
                                     [&](int64_t dim) {
                                       return evaluator.getInt(
                                           op.getMixedOutputShape()[dim]);
                                     }),
                 oldSize);
}

static void checkReshape(IRBuilder &b, memref::ReshapeOp op) {
  if (!op.getSource().getType().hasRank() || !op.getType().hasRank())
    return;
  Evaluator evaluator(op, &b);
  Extents sizes;
  for (int64_t dim : llvm::seq(op.getType().getRank()))
    sizes.push_back(evaluator.getInt(
        memref::LoadOp::create(b, op.getShape(), Int(dim).get(b)).getResult()));
  checkReshape(b, op, sizes, product(evaluator.getDims(op.getSource())));
}

/// Bounds `index`, both inclusive, where each loop runs from 0 to its entry in
/// `last`.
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

/// Upstream tries only the first and the last iteration, where an index that
/// subtracts or wraps need not have its extremes.
static void checkIndexingMaps(IRBuilder &b, linalg::LinalgOp op) {
  Evaluator evaluator(op, &b);
  Extents last(op.getNumLoops(), 0);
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
  Bool isIdle = false, fits = true;
  for (auto [index, size] : computed) {
    auto [least, most] = getBounds(index, last);
    fits = fits & (least >= 0) & (most < size);
  }
  if (fits.isTrue())
    return;
  for (Int end : last)
    isIdle = isIdle | (end < 0);
  CheckOp::create(
      b, (isIdle | fits).get(b),
      describeFailure(op, "an indexing map reaches outside its operand"),
      ValueRange());
}

static void checkDivision(IRBuilder &b, Operation *op) {
  Value isDefined = isDivisionDefined(b, op);
  if (int64_t lanes = getLanes(isDefined))
    isDefined = vector::ReductionOp::create(
        b, vector::CombiningKind::AND,
        b.createOrFold<vector::ShapeCastOp>(
            VectorType::get(lanes, b.getI1Type()), isDefined));
  CheckOp::create(b, isDefined,
                  describeFailure(op, "division by zero, or overflow"),
                  ValueRange());
}

static void checkStep(IRBuilder &b, scf::ForOp loop) {
  if (Bool advances = Evaluator(loop, &b).getInt(loop.getStep()) > 0;
      !advances.isTrue() && !loop.getUnsignedCmp())
    CheckOp::create(b, advances.get(b),
                    describeFailure(loop, "the step is not positive"),
                    ValueRange());
}

static LogicalResult insertChecks(Operation *op) {
  // Nothing in a kernel can return to the caller.
  if (op->getParentOfType<ReduceWindowOp>())
    return success();
  IRBuilder b(op->getLoc(), op);
  Evaluator evaluator(op, &b);
  if (auto core = dyn_cast<CoreOpInterface>(op))
    return core.checkGeometry(evaluator);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    checkStep(b, loop);
  else if (auto expansion = dyn_cast<memref::ExpandShapeOp>(op))
    checkReshape(b, expansion);
  else if (auto reshape = dyn_cast<memref::ReshapeOp>(op))
    checkReshape(b, reshape);
  else if (auto verifiable = dyn_cast<RuntimeVerifiableOpInterface>(op))
    verifiable.generateRuntimeVerification(b, op->getLoc(), describeFailure);
  else if (mayTrap(op) && !isa<TensorType>(op->getResult(0).getType()))
    checkDivision(b, op);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    checkIndexingMaps(b, structured);
  return success();
}

namespace {
struct InsertChecks : impl::InsertChecksPassBase<InsertChecks> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (views == isa<memref::CastOp, memref::CopyOp, memref::ExpandShapeOp,
                       memref::ReshapeOp, memref::SubViewOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops)
      if (op != getOperation() && failed(insertChecks(op)))
        signalPassFailure();
  }
};

} // namespace

} // namespace mlir::pool
