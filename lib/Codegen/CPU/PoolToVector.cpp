// Hands each core op to the emitter that its schedule names.

#include "pool/Conversion/Passes.h"

#include "Codegen/CPU/Emit/Kernel.h"
#include "Codegen/CPU/Strategies/OtherOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOVECTORPASS
#include "pool/Conversion/Passes.h.inc"

static void emitStrategy(IRBuilder &b, const CpuTarget &target,
                         ReduceWindowOp op, Nest nest,
                         const Schedule &schedule) {
  auto require = [&](Bool condition, StringRef message) {
    if (!condition.isTrue())
      CheckOp::create(b, condition.get(b), message, ValueRange());
  };
  Kernel kernel(b, target, op, nest, schedule);
  switch (schedule.strategy) {
  case CpuStrategy::Direct:
    if (schedule.getVectorColumns(nest) == 1)
      return emitDirect(kernel);
    withCommonStrides(b, Axis(nest.columns()), 2, {},
                      [&](const AxisGeometry &axis) {
                        nest.axes.back().stride = axis.stride;
                        emitDirect(kernel);
                        return Values();
                      });
    return;
  case CpuStrategy::Separable: {
    ScratchRows rows(op, nest, schedule);
    require(rows.fits(), "the window is too wide for the scratch memory of the "
                         "separable strategy");
    return emitSeparable(kernel, rows);
  }
  case CpuStrategy::Blocked: {
    BlockedScratch layout(op, nest, schedule);
    require(layout.isUndilated, kBlockedDilated);
    require(layout.fits, kBlockedTooLarge);
    return emitBlocked(kernel, layout);
  }
  case CpuStrategy::Reduce:
    return emitReduce(kernel);
  case CpuStrategy::Rolling:
    return emitRolling(kernel);
  }
}

static LogicalResult emitKernel(ReduceWindowOp op, const CpuTarget &target) {

  std::optional<Schedule> schedule =
      Schedule::fromAttr(op->getAttrOfType<CpuScheduleAttr>(kScheduleAttrName));
  if (!schedule)
    return op.emitOpError("needs a complete schedule, which "
                          "--pool-choose-cpu-schedule gives it");
  IRBuilder b(op.getLoc(), op);
  Nest nest = schedule->adapt(op, Nest::get(op, &b));
  if (failed(verifySchedule(op, nest, *schedule)))
    return failure();

  emitStrategy(b, target, op, nest, *schedule);
  return success();
}

namespace {
struct PoolToVector : impl::PoolToVectorPassBase<PoolToVector> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> target = CpuTarget::get(isa, getOperation()->getLoc());
    if (failed(target))
      return signalPassFailure();
    getOperation()->walk([&](DestinationStyleOpInterface op) {
      if (!llvm::isa<CoreOpInterface>(*op))
        return;
      if (!op.hasPureBufferSemantics()) {
        op.emitOpError("must be bufferized before it becomes vector code");
        return signalPassFailure();
      }
      // Passes on neighbouring functions run at the same time.
      if (llvm::isa<FourierOp>(op) && !llvm::isa<ModuleOp>(getOperation())) {
        op.emitOpError(
            "needs this pass to run on the module, to add its tables");
        return signalPassFailure();
      }
      if (auto fourier = dyn_cast<FourierOp>(*op))
        emitFourier(fourier, *target);
      else if (auto scatter = dyn_cast<ScatterOpInterface>(*op))
        emitScatter(scatter, *target);
      else if (auto spread = dyn_cast<SpreadOp>(*op))
        emitSpread(spread, *target);
      else if (failed(emitKernel(cast<ReduceWindowOp>(*op), *target)))
        return signalPassFailure();
      op.erase();
    });
  }
};
} // namespace

} // namespace mlir::pool
