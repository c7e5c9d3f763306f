// Adds the run-time checks of all but the front ops, which bring their own.

#include "pool/Conversion/Passes.h"

#include "Conversion/CallingConvention/IndexBounds.h"
#include "Dialect/IR/Evaluator.h"
#include "Support/Divisors.h"
#include "Support/Lanes.h"
#include "Support/Scalars.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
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

static void checkIndexingMaps(IRBuilder &b, linalg::LinalgOp op, bool mayLoop) {
  auto require = [&](Bool fits) {
    if (!fits.isTrue())
      CheckOp::create(
          b, fits.get(b),
          describeFailure(op, "an indexing map reaches outside its operand"),
          ValueRange());
  };
  IndexBounds bounds(b, op);
  require(bounds.testRegularIndices());
  if (mayLoop)
    return require(bounds.testIrregularIndicesInLoops());
  b.setInsertionPointToStart(op.getBlock());
  require(bounds.testIrregularIndicesInBody());
}

static void checkDivision(IRBuilder &b, Operation *op) {
  Value isDefined = isDivisionDefined(b, op);
  if (int64_t lanes = getLanes(isDefined))
    isDefined = vector::ReductionOp::create(
        b, vector::CombiningKind::AND,
        b.createOrFold<vector::ShapeCastOp>(
            VectorType::get(lanes, b.getI1Type()), isDefined));
  CheckOp::create(b, isDefined, describeFailure(op, kDivisionFailure),
                  ValueRange());
}

static void checkSteps(IRBuilder &b, LoopLikeOpInterface loop) {
  auto counted = dyn_cast<scf::ForOp>(*loop);
  auto predicate = counted && counted.getUnsignedCmp()
                       ? arith::CmpIPredicate::ugt
                       : arith::CmpIPredicate::sgt;
  for (OpFoldResult given :
       loop.getLoopSteps().value_or(SmallVector<OpFoldResult>())) {
    Value step = getValueOrCreateConstantIndexOp(b, b.getLoc(), given);
    Bool advances(
        b, b.createOrFold<arith::CmpIOp>(predicate, step,
                                         createIntSplat(b, step.getType(), 0)));
    if (!advances.isTrue())
      CheckOp::create(b, advances.get(b),
                      describeFailure(loop, "the step is not positive"),
                      ValueRange());
  }
}

static LogicalResult insertChecks(Operation *op, bool mayLoop) {
  // `--pool-expose-failures` has left nothing there that needs a check.
  if (op->getParentOfType<ReduceWindowOp>())
    return success();
  IRBuilder b(op->getLoc(), op);
  Evaluator evaluator(op, &b);
  if (auto core = dyn_cast<CoreOpInterface>(op))
    return core.checkGeometry(evaluator);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    checkSteps(b, loop);
  else if (auto expansion = dyn_cast<memref::ExpandShapeOp>(op))
    checkReshape(b, expansion);
  else if (auto reshape = dyn_cast<memref::ReshapeOp>(op))
    checkReshape(b, reshape);
  else if (auto verifiable = dyn_cast<RuntimeVerifiableOpInterface>(op))
    verifiable.generateRuntimeVerification(b, op->getLoc(), describeFailure);
  else if (mayTrap(op) && !isa<TensorType>(op->getResult(0).getType()))
    checkDivision(b, op);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    checkIndexingMaps(b, structured, mayLoop);
  return success();
}

namespace {
struct InsertChecks : impl::InsertChecksPassBase<InsertChecks> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(verifyDivisors(getOperation())))
      return signalPassFailure();
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (views == isa<memref::CastOp, memref::CopyOp, memref::ExpandShapeOp,
                       memref::ReshapeOp, memref::SubViewOp>(op))
        ops.push_back(op);
    });
    for (Operation *op : ops)
      if (op != getOperation() && failed(insertChecks(op, mayLoop)))
        signalPassFailure();
  }
};
} // namespace

} // namespace mlir::pool
