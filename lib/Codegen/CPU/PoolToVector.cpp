// `--pool-to-vector` replaces each core op on memrefs with loops and vector
// code. A `pool.reduce_window` goes to the strategy that its schedule names.

#include "pool/Conversion/Passes.h"

#include "Codegen/CPU/Emit/Kernel.h"
#include "Codegen/CPU/Schedule/Legality.h"
#include "Codegen/CPU/Strategies/UnscheduledOps.h"
#include "Codegen/Common/Powers.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOVECTORPASS
#include "pool/Conversion/Passes.h.inc"

namespace cpu {

static LogicalResult emitReduceWindow(IRBuilder &b, const CpuTarget &target,
                                      ReduceWindowOp op) {
  std::optional<Schedule> schedule =
      Schedule::fromAttr(op->getAttrOfType<CpuScheduleAttr>(kScheduleAttrName));
  if (!schedule)
    return op.emitOpError("needs a complete schedule, which "
                          "--pool-choose-cpu-schedule gives it");
  if (failed(verifySchedule(op, *schedule)))
    return failure();

  const Strategy &strategy = getStrategy(schedule->strategy);
  Kernel kernel(b, target, op, schedule->getNest(op, &b), *schedule);
  for (const Requirement &requirement :
       getRequirements(op, kernel.nest, *schedule))
    if (!requirement.holds.isTrue())
      CheckOp::create(b, requirement.holds.get(b), requirement.message,
                      ValueRange());
  strategy.emit(kernel);
  return success();
}

/// Replaces the core op `op` with vector code. `root` is the op that the pass
/// runs on.
static LogicalResult lowerCoreOp(RewriterBase &rewriter,
                                 const CpuTarget &target, Operation *root,
                                 Operation *op) {
  if (!cast<DestinationStyleOpInterface>(op).hasPureBufferSemantics())
    return op->emitOpError("must be bufferized before it becomes vector code");
  auto gather = dyn_cast<SpreadWindowsOp>(op);
  if (gather && gather.getPoint())
    return op->emitOpError("takes a 'point' only on GPUs");
  // A pass on a function may not add globals to the module, since the passes on
  // other functions run at the same time.
  if (isa<FourierOp>(op) && !isa<ModuleOp>(root))
    return op->emitOpError("needs this pass to run on the module, where it "
                           "adds its tables of constants as globals");

  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  if (auto fourier = dyn_cast<FourierOp>(op))
    emitFourierOp(b, target, fourier);
  else if (auto scatter = dyn_cast<ScatterOpInterface>(op))
    emitScatterOp(b, target, scatter);
  else if (auto spread = dyn_cast<SpreadOp>(op))
    emitSpreadOp(b, target, spread);
  else if (gather)
    emitSpreadWindowsOp(b, target, gather);
  else if (failed(emitReduceWindow(b, target, cast<ReduceWindowOp>(op))))
    return failure();
  emitted.sort();
  rewriter.eraseOp(op);
  return success();
}

} // namespace cpu

namespace {
struct PoolToVector : impl::PoolToVectorPassBase<PoolToVector> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    FailureOr<CpuTarget> target = CpuTarget::get(isa, root->getLoc());
    if (failed(target))
      return signalPassFailure();
    // Core ops do not nest, so erasing one leaves the others in the list valid.
    SmallVector<Operation *> ops;
    root->walk([&](CoreOpInterface op) { ops.push_back(op); });

    // The powers that were here before are the host's.
    DenseSet<Operation *> others;
    root->walk([&](math::PowFOp power) {
      if (!power->getParentOfType<ReduceWindowOp>())
        others.insert(power);
    });

    IRRewriter rewriter(&getContext());
    for (Operation *op : ops)
      if (failed(cpu::lowerCoreOp(rewriter, *target, root, op)))
        return signalPassFailure();
    for (Operation *power : collectOps<math::PowFOp>(root))
      if (!others.contains(power))
        expandFractionalPower(rewriter, cast<math::PowFOp>(power));
  }
};
} // namespace

} // namespace mlir::pool
