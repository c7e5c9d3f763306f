#include "Codegen/GPU/Schedule/Schedule.h"

#include "Codegen/GPU/Emit/Windows.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::pool::shader {

/// The most taps that a thread's block visits, all without a loop.
static constexpr int64_t kMaxBlockTaps = 2048;

std::optional<Schedule> Schedule::fromAttr(GpuScheduleAttr attribute) {
  if (!attribute || !attribute.getBlock() || !attribute.getThreads())
    return std::nullopt;
  DenseI64ArrayAttr block = attribute.getBlock();
  return Schedule{attribute.getStrategy(), block[0], block[1], block[2],
                  *attribute.getThreads()};
}

GpuScheduleAttr Schedule::toAttr(MLIRContext *context) const {
  return GpuScheduleAttr::get(
      context, strategy,
      DenseI64ArrayAttr::get(context, {rows, columns, channels}), threads);
}

bool hasCostlyTaps(ReduceWindowOp op) {
  return !op.getPrologue().getOps<math::PowFOp>().empty();
}

bool hasConstantWindow(const Axis &axis) {
  return !axis.bins && ((axis.window > 0) & (axis.window <= 1 << 16) &
                        (axis.stride <= 1 << 16) & (axis.dilation <= 1 << 16))
                           .isTrue();
}

static std::optional<StringRef> findObstacleToDirect(const Nest &nest,
                                                     const Schedule &schedule) {
  if (schedule.channels > 1 && !(nest.channels % schedule.channels).is(0))
    return "its channels are not a constant multiple of the block's";
  if (schedule.channels > 16)
    return "a thread takes at most 16 channels";
  if (schedule.rows * schedule.columns == 1)
    return std::nullopt;
  if (!hasConstantWindow(nest.rows()) || !hasConstantWindow(nest.columns()))
    return "a block of several rows or columns needs a constant window";
  Int taps = schedule.rows * nest.rows().window * schedule.columns *
             nest.columns().window;
  if ((taps > kMaxBlockTaps / schedule.channels).isTrue())
    return "a block has more than 2048 taps";
  return std::nullopt;
}

std::optional<StringRef> findObstacle(ReduceWindowOp op, const Nest &nest,
                                      const Schedule &schedule,
                                      const GpuTarget &target) {
  if (schedule.threads > target.maxWorkgroupSize)
    return "the target's workgroups have fewer threads";
  int64_t sharedPartials = 0;
  switch (schedule.strategy) {
  case GpuStrategy::Direct:
    return findObstacleToDirect(nest, schedule);
  case GpuStrategy::Tiled:
    if (!hasConstantWindow(nest.columns()))
      return "its window on the columns is not a constant";
    sharedPartials =
        schedule.rows * schedule.channels *
        std::min<int64_t>(
            *nest.columns().getSpan(schedule.columns).getConstant(), 1 << 20);
    break;
  case GpuStrategy::Subgroup:
    if (!target.hasSubgroupArithmetic)
      return "the target has no subgroup arithmetic";
    if (op.getTieRule() || getBytes(Windows::getStateType(op)) > 4)
      return "it has indices, a rule for ties or 64-bit values";
    break;
  case GpuStrategy::Workgroup:
    if (!llvm::isPowerOf2_64(schedule.threads) ||
        schedule.threads %
                (schedule.rows * schedule.columns * schedule.channels) !=
            0)
      return "the threads are not a power of two, and a multiple of the block";
    sharedPartials = schedule.threads;
  }
  int64_t partialBytes =
      getBytes(Windows::getStateType(op)) + (op.getTieRule() ? 4 : 0);
  if (sharedPartials > target.maxWorkgroupBytes / partialBytes)
    return "the target has too little workgroup memory";
  return std::nullopt;
}

LogicalResult verifySchedule(ReduceWindowOp op, const Nest &nest,
                             const Schedule &schedule,
                             const GpuTarget &target) {
  if (std::optional<StringRef> obstacle =
          findObstacle(op, nest, schedule, target))
    return op.emitOpError()
           << "cannot run with " << schedule.toAttr(op.getContext()) << ": "
           << *obstacle;
  return success();
}

} // namespace mlir::pool::shader
