// Adds a run-time check in front of each op whose behaviour would otherwise be
// undefined, such as an access out of bounds or a division by zero. The front
// ops get theirs from `--pool-to-core`.

#include "Codegen/Common/Passes.h"

#include "Codegen/Common/Checks/IndexBounds.h"
#include "Codegen/Common/Checks/ShapeChecks.h"
#include "Dialect/Utils/Divisors.h"
#include "Dialect/Utils/EmittedOps.h"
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

/// In a GPU's kernel an `index` has 32 bits. Checks that the values which
/// become one there fit: the scalars that `kernel` takes from the host, and the
/// i64 values that it casts.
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
    for (Operation *op : ops) {
      IRBuilder b(op->getLoc(), op);
      EmittedOps emitted(b);
      if (failed(insertChecks(b, op)))
        signalPassFailure();
      emitted.sort();
    }
  }

  /// The pass runs twice. Views and copies of memrefs wait for the second run,
  /// after bufferization, which adds many more of them.
  bool needsChecks(Operation *op) const {
    // `--pool-expose-failures` has moved all that can fail out of the regions
    // of this op.
    if (op->getParentOfType<ReduceWindowOp>())
      return false;
    bool isView = isa<memref::CastOp, memref::CopyOp, memref::ExpandShapeOp,
                      memref::ReshapeOp, memref::SubViewOp>(op);
    if (!bufferized)
      return !isView;
    // Accesses are checked a second time. Folding may have sized an op's buffer
    // by what a later cast claims, so that the op would use the buffer before
    // that cast is checked. A GPU needs no check of scalar loads, which it
    // clamps.
    return isView || isa<linalg::LinalgOp, CoreOpInterface>(op) ||
           (!forGpu && isa<memref::LoadOp, memref::StoreOp>(op));
  }

  LogicalResult insertChecks(IRBuilder &b, Operation *op) const {
    Evaluator evaluator(op, &b);
    if (forGpu && !bufferized && isa<linalg::LinalgOp, ReduceWindowOp>(op))
      checkIndexWidths(b, op);
    checkShapes(b, op);
    if (auto core = dyn_cast<CoreOpInterface>(op))
      return core.checkGeometry(evaluator);
    // Upstream's check of `memref.expand_shape` is skipped below, since
    // `checkShapes` has already checked its sizes.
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
      // The host side of a GPU program cannot have loops, so each thread tests
      // its own iteration.
      b.setInsertionPointToStart(op.getBlock());
      EmittedOps emitted(b);
      emitCheck(b, op, bounds.testIrregularIndicesInBody(), kProblem);
      emitted.sort();
    }
  }
};
} // namespace

} // namespace mlir::pool
