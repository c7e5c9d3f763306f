// The pass `--pool-to-gpu`, which replaces each op on buffers by kernel
// launches. What stays on the host is integer arithmetic, run-time checks and
// allocations.

#include "Codegen/GPU/Passes.h"

#include "Codegen/GPU/Emit/Limits.h"
#include "Codegen/GPU/HostBuffers.h"
#include "Codegen/GPU/Strategies/UnscheduledOps.h"
#include "Codegen/GPU/Strategy.h"
#include "Codegen/GPU/Support.h"
#include "Dialect/Utils/EmittedOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {
#define GEN_PASS_DEF_POOLTOGPUPASS
#include "Codegen/GPU/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

/// Emits the kernel of the strategy that the schedule of `op` names.
static LogicalResult emitPooling(IRBuilder &b, ReduceWindowOp op,
                                 const GpuTarget &target) {
  std::optional<Schedule> schedule = Schedule::fromAttr(
      op->getAttrOfType<GpuScheduleAttr>(kGpuScheduleAttrName));
  if (!schedule)
    return op.emitOpError(
        "needs a complete schedule, which --pool-choose-gpu-schedule gives it");
  Evaluator evaluator(op, &b);
  if (failed(checkWindowLimits(evaluator, op.getGeometry(evaluator).axes)))
    return failure();
  Problem problem(op, Nest::get(op, &b), target);
  if (failed(verifySchedule(problem, *schedule)))
    return failure();
  getStrategy(schedule->strategy)
      .emit(Windows(b, op, problem.nest, target), *schedule);
  return success();
}

/// Whether `op` copies a slice onto itself. Bufferization makes such a copy of
/// a `tensor.insert_slice` whose source was computed in place.
static bool isCopyOntoItself(IRBuilder &b, Operation *op) {
  auto copy = dyn_cast<linalg::CopyOp>(op);
  if (!copy || !isa<MemRefType>(copy.getInputs().front().getType()))
    return false;
  View source = View::get(b, copy.getInputs().front());
  return source.isSameAs(View::get(b, copy.getOutputs().front())).isTrue();
}

/// Emits the launches that do the work of `op`, just before it.
static LogicalResult emitLaunches(IRBuilder &b, DestinationStyleOpInterface op,
                                  const GpuTarget &target) {
  if (hasWindowPositions(op))
    return op->emitOpError("has positions in windows, which only CPUs take");
  if (failed(checkOpIsSupported(b, op, target)))
    return failure();
  if (isCopyOntoItself(b, op))
    return success();
  if (target.isForBundle)
    markWrittenArguments(op);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](ReduceWindowOp pooling) {
        return emitPooling(b, pooling, target);
      })
      .Case([&](ScatterAddOp scatter) { return emitScatterAdd(b, scatter); })
      .Case([&](SpreadOp spread) { return emitSpread(b, spread); })
      .Case(
          [&](SpreadWindowsOp spread) { return emitSpreadWindows(b, spread); })
      .Case([&](FourierOp fourier) { return emitFourier(b, fourier, target); })
      .Case([&](ScatterOp scatter) {
        emitScatter(b, scatter);
        return success();
      })
      .Case([&](linalg::LinalgOp elementwise) {
        emitElementwise(b, elementwise, target);
        return success();
      })
      .DefaultUnreachable("a core op has no GPU emitter");
}

/// Replaces every core op and linalg op by launches. This is not a pattern: an
/// emitter may find that a limit is exceeded after it has emitted size
/// arithmetic, and a pattern may not fail once it has changed the IR.
static LogicalResult replaceOpsWithLaunches(ModuleOp module,
                                            StringRef targetName) {
  WalkResult result = module.walk([&](DestinationStyleOpInterface op) {
    // A nested module may state a device of its own.
    GpuTarget target = *GpuTarget::get(targetName, op);
    // A host that bufferizes by itself is left with its linalg ops on tensors.
    bool isForHost = !target.isForBundle && op.hasPureTensorSemantics();
    if (!isa<CoreOpInterface>(*op) &&
        (!isa<linalg::LinalgOp>(*op) || isForHost))
      return WalkResult::advance();
    IRBuilder b(op.getLoc(), op);
    EmittedOps emitted(b);
    if (failed(emitLaunches(b, op, target)))
      return WalkResult::interrupt();
    emitted.sort();
    op->erase();
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct PoolToGpu : impl::PoolToGpuPassBase<PoolToGpu> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<GpuTarget> gpu = GpuTarget::get(target, module);
    if (failed(gpu) || failed(verifyArithmeticIsSupported(module)))
      return signalPassFailure();
    if (gpu->isForBundle && failed(giveResultsTheirOwnBuffers(module)))
      return signalPassFailure();
    convertCopiesToLinalg(module);
    if (failed(replaceOpsWithLaunches(module, target)))
      return signalPassFailure();
    if (!gpu->limitsLoops)
      eraseLoopChecks(module);
    if (gpu->isForBundle)
      lowerHostReadsOfViews(module);
  }
};
} // namespace

} // namespace mlir::pool::shader
