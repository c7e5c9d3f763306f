// The pass `--pool-choose-gpu-schedule`. It asks each strategy in turn whether
// it suits a pooling, and lets the first that does choose its own sizes.

#include "pool/Conversion/Passes.h"

#include "Codegen/GPU/Strategy.h"
#include "Dialect/IR/AttributeNames.h"

namespace mlir::pool {
#define GEN_PASS_DEF_CHOOSEGPUSCHEDULEPASS
#include "pool/Conversion/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

namespace {
struct Choice {
  Schedule schedule;
  /// Why the strategy was chosen, for the remark.
  StringRef reason;
};
} // namespace

/// The largest power of two of threads that both the strategy wants and the
/// target allows.
static int64_t chooseThreads(const Problem &problem, const Strategy &strategy) {
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::clamp<int64_t>(
      problem.target.maxWorkgroupSize, 1, strategy.getWantedThreads(problem))));
}

/// Lets the strategy of `partial` fill in the fields that it leaves out.
static Schedule completeSchedule(const Problem &problem,
                                 GpuScheduleAttr partial) {
  const Strategy &strategy = getStrategy(partial.getStrategy());
  Schedule schedule{partial.getStrategy()};
  schedule.threads =
      partial.getThreads().value_or(chooseThreads(problem, strategy));
  if (DenseI64ArrayAttr block = partial.getBlock())
    return {schedule.strategy, block[0], block[1], block[2], schedule.threads};
  strategy.chooseBlock(problem, schedule);
  return schedule;
}

/// Takes the first strategy that prefers `problem` and can run it. If none can,
/// returns the last that prefers it, whose refusal then becomes the error.
static Choice chooseSchedule(const Problem &problem) {
  std::optional<Choice> choice;
  for (GpuStrategy name : getAllStrategies()) {
    std::optional<StringRef> reason =
        getStrategy(name).findReasonToPrefer(problem);
    if (!reason)
      continue;
    auto partial =
        GpuScheduleAttr::get(problem.op.getContext(), name,
                             /*block=*/nullptr, /*threads=*/std::nullopt);
    choice = {completeSchedule(problem, partial), *reason};
    if (canRun(problem, choice->schedule))
      break;
  }
  assert(choice && "the last strategy must prefer every pooling");
  return *choice;
}

/// Completes the schedule that is already on the op, if there is one to keep.
static std::optional<Choice> followAttribute(const Problem &problem) {
  auto given = problem.op->getAttrOfType<GpuScheduleAttr>(kGpuScheduleAttrName);
  if (!given)
    return std::nullopt;
  Schedule schedule = completeSchedule(problem, given);
  // The op or the target may have changed since an earlier run of this pass
  // chose the schedule. That is no mistake of the user's, so choose again.
  if (problem.op->hasAttr(kGpuScheduleChosenAttrName) &&
      !canRun(problem, schedule))
    return std::nullopt;
  return Choice{schedule, "it was asked for"};
}

namespace {
struct ChooseGpuSchedule : impl::ChooseGpuSchedulePassBase<ChooseGpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk([&](ReduceWindowOp op) {
      if (failed(assignSchedule(op)))
        signalPassFailure();
    });
  }

  LogicalResult assignSchedule(ReduceWindowOp op) {
    Problem problem(op, Nest::get(op, /*builder=*/nullptr));
    std::optional<Choice> choice = followAttribute(problem);
    if (!choice) {
      choice = chooseSchedule(problem);
      op->setDiscardableAttr(kGpuScheduleChosenAttrName,
                             UnitAttr::get(&getContext()));
    }
    if (failed(verifySchedule(problem, choice->schedule)))
      return failure();
    GpuScheduleAttr attribute = choice->schedule.toAttr(&getContext());
    op->setDiscardableAttr(kGpuScheduleAttrName, attribute);
    if (remarks)
      emitRemark(op.getLoc()) << attribute << ": " << choice->reason;
    return success();
  }
};
} // namespace

} // namespace mlir::pool::shader
