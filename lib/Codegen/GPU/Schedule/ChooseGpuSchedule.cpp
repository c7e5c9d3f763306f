// The pass `--pool-choose-gpu-schedule`. It estimates the cost of each schedule
// that a strategy offers, and takes the least.

#include "pool/Conversion/Passes.h"

#include "Codegen/GPU/Strategy.h"
#include "Dialect/IR/AttributeNames.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace mlir::pool {
#define GEN_PASS_DEF_CHOOSEGPUSCHEDULEPASS
#include "pool/Conversion/Passes.h.inc"
} // namespace mlir::pool

namespace mlir::pool::shader {

/// The numbers of threads to try: that of `given` if it has one, or else those
/// of the strategy, lowered to a power of two that the target allows.
static SmallVector<int64_t>
listThreads(const Problem &problem, GpuStrategy name, GpuScheduleAttr given) {
  if (given && given.getThreads())
    return {*given.getThreads()};
  auto most = static_cast<int64_t>(llvm::bit_floor<uint64_t>(
      std::max<int64_t>(problem.target.maxWorkgroupSize, 1)));
  SmallVector<int64_t> counts = getStrategy(name).listThreads();
  for (int64_t &threads : counts)
    threads = std::min(threads, most);
  counts.erase(llvm::unique(counts), counts.end());
  return counts;
}

/// Offers each schedule that agrees with `given`, which may be null.
static void listSchedules(const Problem &problem, GpuScheduleAttr given,
                          OfferSchedule offer) {
  for (GpuStrategy name : getAllStrategies()) {
    if (given && given.getStrategy() != name)
      continue;
    for (int64_t threads : listThreads(problem, name, given)) {
      if (DenseI64ArrayAttr block = given ? given.getBlock() : nullptr)
        offer(Schedule::get(name, block, threads));
      else
        getStrategy(name).listBlocks(problem, {name, 1, 1, 1, threads}, offer);
    }
  }
}

/// The simplest schedule that agrees with `given` and is about the fastest. If
/// none can run, this returns the first, whose refusal then becomes the error.
static Schedule chooseSchedule(const Problem &problem, GpuScheduleAttr given) {
  // A smaller gain than this is not worth more code and more registers.
  constexpr double kTolerance = 1.03;
  SmallVector<Schedule> schedules;
  SmallVector<double> cycles;
  listSchedules(problem, given, [&](const Schedule &schedule) {
    schedules.push_back(schedule);
    cycles.push_back(canRun(problem, schedule)
                         ? estimateLeastCycles(problem) +
                               estimateCost(problem, schedule).estimateCycles()
                         : INFINITY);
  });
  double most = *llvm::min_element(cycles) * kTolerance;
  return schedules[llvm::find_if_not(cycles,
                                     [&](double x) { return x > most; }) -
                   cycles.begin()];
}

/// Completes the schedule that is already on the op, if there is one to keep.
static std::optional<Schedule> followAttribute(const Problem &problem) {
  auto given = problem.op->getAttrOfType<GpuScheduleAttr>(kGpuScheduleAttrName);
  if (!given)
    return std::nullopt;
  Schedule schedule = chooseSchedule(problem, given);
  // The op or the target may have changed since an earlier run of this pass
  // chose the schedule. That is no mistake of the user's, so choose again.
  if (problem.op->hasAttr(kGpuScheduleChosenAttrName) &&
      !canRun(problem, schedule))
    return std::nullopt;
  return schedule;
}

/// Emits a remark with each schedule that can run, the fastest first.
static void listCandidates(const Problem &problem) {
  std::multimap<double, Schedule> byCycles;
  listSchedules(problem, /*given=*/nullptr, [&](const Schedule &schedule) {
    if (canRun(problem, schedule))
      byCycles.emplace(estimateCost(problem, schedule).estimateCycles(),
                       schedule);
  });
  for (const Schedule &schedule : llvm::make_second_range(byCycles))
    emitRemark(problem.op.getLoc()) << schedule.toAttr(problem.op.getContext());
}

static std::string describeCost(const Problem &problem,
                                const Schedule &schedule) {
  Cost cost = estimateCost(problem, schedule);
  return llvm::formatv("about {0:F0} instructions for each thread, and {1:F0} "
                       "memory transactions for each warp",
                       cost.instructions, cost.transactions);
}

namespace {
struct ChooseGpuSchedule : impl::ChooseGpuSchedulePassBase<ChooseGpuSchedule> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk([&](ReduceWindowOp op) {
      FailureOr<GpuTarget> gpu = GpuTarget::get(target, op);
      if (failed(gpu) || failed(assignSchedule(op, *gpu)))
        signalPassFailure();
    });
  }

  LogicalResult assignSchedule(ReduceWindowOp op, const GpuTarget &gpu) {
    Problem problem(op, Nest::get(op, /*builder=*/nullptr), gpu);
    if (candidates) {
      listCandidates(problem);
      return success();
    }
    std::optional<Schedule> given = followAttribute(problem);
    Schedule schedule = given ? *given : chooseSchedule(problem, nullptr);
    if (!given)
      op->setDiscardableAttr(kGpuScheduleChosenAttrName,
                             UnitAttr::get(&getContext()));
    if (failed(verifySchedule(problem, schedule)))
      return failure();
    GpuScheduleAttr attribute = schedule.toAttr(&getContext());
    op->setDiscardableAttr(kGpuScheduleAttrName, attribute);
    if (remarks)
      emitRemark(op.getLoc())
          << attribute << ": "
          << (given ? "it was asked for"
                    : "none is estimated to be clearly faster")
          << ", with " << describeCost(problem, schedule);
    return success();
  }
};
} // namespace

} // namespace mlir::pool::shader
