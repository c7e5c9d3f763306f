// Looks strategies up, and checks what every strategy needs from the target.

#include "Codegen/GPU/Strategy.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::shader {

ArrayRef<GpuStrategy> getAllStrategies() {
  static constexpr GpuStrategy names[] = {
#define POOL_GPU_STRATEGY(Name) GpuStrategy::Name,
#include "Codegen/GPU/Strategies/Strategies.def"
  };
  static_assert(std::size(names) == getMaxEnumValForGpuStrategy() + 1,
                "each case of Pool_GpuStrategy needs a line in Strategies.def");
  return names;
}

const Strategy &getStrategy(GpuStrategy name) {
  switch (name) {
#define POOL_GPU_STRATEGY(Name)                                                \
  case GpuStrategy::Name:                                                      \
    return get##Name##Strategy();
#include "Codegen/GPU/Strategies/Strategies.def"
  }
  llvm_unreachable("no such strategy");
}

static Refusal findRefusal(const Problem &problem, const Schedule &schedule) {
  const GpuTarget &target = problem.target;
  if (schedule.threads > target.maxWorkgroupSize)
    return llvm::formatv("the target allows at most {0} threads in a workgroup",
                         target.maxWorkgroupSize)
        .str();
  const Strategy &strategy = getStrategy(schedule.strategy);
  if (schedule.depth > 1 && !strategy.sharesAlongDepth())
    return "this strategy takes no block with a depth";
  if (schedule.depth > 1 && !hasSlidingDepth(problem.nest))
    return "a block with a depth needs three axes that are pooled with more "
           "than one tap, the first with a constant window";
  if (Refusal refusal = strategy.findObstacle(problem, schedule))
    return refusal;
  if (strategy.countWorkgroupBytes(problem, schedule) >
      target.maxWorkgroupBytes)
    return llvm::formatv("it needs more than the target's {0} bytes of "
                         "workgroup memory",
                         target.maxWorkgroupBytes)
        .str();
  return std::nullopt;
}

bool canRun(const Problem &problem, const Schedule &schedule) {
  return !findRefusal(problem, schedule);
}

LogicalResult verifySchedule(const Problem &problem, const Schedule &schedule) {
  if (Refusal refusal = findRefusal(problem, schedule))
    return problem.op.emitOpError()
           << "cannot run with " << schedule.toAttr(problem.op.getContext())
           << ": " << *refusal;
  return success();
}

Cost estimateCost(const Problem &problem, const Schedule &schedule) {
  const Strategy &strategy = getStrategy(schedule.strategy);
  Cost cost = strategy.estimate(problem, schedule);
  cost.threads = schedule.threads;
  cost.workgroupBytes = strategy.countWorkgroupBytes(problem, schedule);
  return cost;
}

} // namespace mlir::pool::shader
