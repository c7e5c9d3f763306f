// Adds the run-time checks of all but the front ops, which bring their own.

#include "Codegen/Common/Passes.h"

#include "Codegen/Common/Checks/IndexBounds.h"
#include "Codegen/Common/Checks/ShapeChecks.h"
#include "Dialect/Utils/Divisors.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "Codegen/Common/Passes.h.inc"

/// An `index` has 32 bits in a GPU's kernel, so the values that become one must
/// fit: those from the host, and those that are cast from an i64.
static void checkIndexWidths(IRBuilder &b, Operation *kernel) {
  auto requireFit = [&](Value value) {
    BitOps ops{b};
    Bool fits(b, ops.compare(arith::CmpIPredicate::ult,
                             ops.apply<arith::SubIOp>(value, INT32_MIN),
                             int64_t(1) << 32));
    emitCheck(b, kernel, fits, "[gpu-limit] expected an index of 32 bits");
  };
  SetVector<Value> scalars;
  getUsedValuesDefinedAbove(kernel->getRegions(), scalars);
  auto structured = dyn_cast<linalg::LinalgOp>(kernel);
  if (structured)
    scalars.insert_range(kernel->getOperands());
  for (Value scalar : scalars)
    if (scalar.getType().isIndex() && !matchPattern(scalar, m_Constant()))
      requireFit(scalar);
  if (!structured)
    return;
  OpBuilder::InsertionGuard guard(b);
  kernel->walk([&](CastOpInterface cast) {
    if (!cast->getResult(0).getType().isIndex() ||
        !cast->getOperand(0).getType().isInteger(64))
      return;
    b.setInsertionPoint(cast);
    requireFit(cast->getOperand(0));
  });
}

static void checkDivision(IRBuilder &b, Operation *op) {
  Value isDefined = isDivisionDefined(b, op);
  if (int64_t lanes = getLanes(isDefined))
    isDefined = vector::ReductionOp::create(
        b, vector::CombiningKind::AND,
        b.createOrFold<vector::ShapeCastOp>(
            VectorType::get(lanes, b.getI1Type()), isDefined));
  emitCheck(b, op, Bool(b, isDefined), kDivisionFailure);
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
    emitCheck(b, loop, advances, "the step is not positive");
  }
}

namespace {
struct InsertChecks : impl::InsertChecksPassBase<InsertChecks> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(verifyDivisors(getOperation())))
      return signalPassFailure();
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (op != getOperation() && needsChecks(op))
        ops.push_back(op);
    });
    for (Operation *op : ops)
      if (failed(insertChecks(op)))
        signalPassFailure();
  }

  bool needsChecks(Operation *op) const {
    // `--pool-expose-failures` has left nothing there that can fail.
    if (op->getParentOfType<ReduceWindowOp>())
      return false;
    bool isView = isa<memref::CastOp, memref::CopyOp, memref::ExpandShapeOp,
                      memref::ReshapeOp, memref::SubViewOp>(op);
    if (!bufferized)
      return !isView;
    // An op may have got its buffer from what a later op claims about sizes,
    // and so use it before that claim is checked. A GPU clamps scalar loads.
    return isView || isa<linalg::LinalgOp, CoreOpInterface>(op) ||
           (!forGpu && isa<memref::LoadOp, memref::StoreOp>(op));
  }

  LogicalResult insertChecks(Operation *op) const {
    IRBuilder b(op->getLoc(), op);
    Evaluator evaluator(op, &b);
    if (forGpu && !bufferized && isa<linalg::LinalgOp, ReduceWindowOp>(op))
      checkIndexWidths(b, op);
    checkShapes(b, op);
    if (auto core = dyn_cast<CoreOpInterface>(op))
      return core.checkGeometry(evaluator);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      checkSteps(b, loop);
    else if (auto verifiable = dyn_cast<RuntimeVerifiableOpInterface>(op);
             verifiable && !isa<memref::ExpandShapeOp>(op))
      verifiable.generateRuntimeVerification(b, op->getLoc(), describeFailure);
    else if (mayTrap(op) && !isa<TensorType>(op->getResult(0).getType()))
      checkDivision(b, op);
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      checkIndexingMaps(b, structured);
    return success();
  }

  void checkIndexingMaps(IRBuilder &b, linalg::LinalgOp op) const {
    constexpr StringLiteral kProblem =
        "an indexing map reaches outside its operand";
    IndexBounds bounds(b, op);
    emitCheck(b, op, bounds.testRegularIndices(), kProblem);
    if (!forGpu) {
      emitCheck(b, op, bounds.testIrregularIndicesInLoops(), kProblem);
    } else if (!bufferized) {
      // A GPU's manifest cannot hold a loop.
      b.setInsertionPointToStart(op.getBlock());
      emitCheck(b, op, bounds.testIrregularIndicesInBody(), kProblem);
    }
  }
};
} // namespace

} // namespace mlir::pool
