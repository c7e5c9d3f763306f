// Hands each core op to the emitter that its schedule names.

#include "pool/Conversion/Passes.h"

#include "Conversion/PoolToVector/Kernel.h"
#include "Conversion/PoolToVector/Scatter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOVECTORPASS
#include "pool/Conversion/Passes.h.inc"

/// Calls `emit` with `nest`. If vectors would have to gather because the
/// columns' stride is not constant, the common strides get code of their own.
static void specializeStride(IRBuilder &b, Nest nest, const Schedule &schedule,
                             ArrayRef<int64_t> strides,
                             function_ref<void(const Nest &)> emit) {
  Int &stride = nest.axes.back().stride;
  if (strides.empty() || stride.getConstant() ||
      schedule.getVectorColumns(nest) == 1)
    return emit(nest);
  Nest general = nest;
  specialize(b, stride == strides.front(), [&](bool matches) {
    if (!matches)
      return specializeStride(b, general, schedule, strides.drop_front(), emit);
    stride = strides.front();
    emit(nest);
  });
}

static LogicalResult emitKernel(ReduceWindowOp op, const CpuTarget &target) {

  std::optional<Schedule> schedule =
      Schedule::fromAttr(op->getAttrOfType<CpuScheduleAttr>(kScheduleAttrName));
  if (!schedule)
    return op.emitOpError("needs a complete schedule, which "
                          "--pool-choose-cpu-schedule gives it");
  IRBuilder b(op.getLoc(), op);
  Nest nest = Nest::get(op, &b);
  if (failed(verifySchedule(op, nest, *schedule)))
    return failure();

  specializeStride(b, nest, *schedule, {1, 2}, [&](const Nest &specialized) {
    Kernel kernel(b, target, op, specialized, *schedule);
    switch (schedule->strategy) {
    case CpuStrategy::Direct:
      return emitDirect(kernel);
    case CpuStrategy::Separable:
      return emitSeparable(kernel);
    case CpuStrategy::Reduce:
      return emitReduce(kernel);
    }
  });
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
      if (!llvm::isa<ReduceWindowOp, ScatterOp>(op))
        return;
      if (!op.hasPureBufferSemantics()) {
        op.emitOpError("must be bufferized before it becomes vector code");
        return signalPassFailure();
      }
      if (auto scatter = dyn_cast<ScatterOp>(*op))
        emitScatter(scatter, *target);
      else if (failed(emitKernel(cast<ReduceWindowOp>(*op), *target)))
        return signalPassFailure();
      op.erase();
    });
  }
};
} // namespace

} // namespace mlir::pool
