// Looks strategies up, and checks what every strategy needs from the target.

#include "Codegen/GPU/Strategies/Strategy.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::shader {

ArrayRef<const Strategy *> getStrategies() {
  static const Strategy *const strategies[] = {
#define GPU_STRATEGY(Name) &get##Name##Strategy(),
#include "Codegen/GPU/Strategies/Strategies.def"
  };
  static_assert(std::size(strategies) == getMaxEnumValForGpuStrategy() + 1,
                "each case of GpuStrategy needs a line in Strategies.def");
  return strategies;
}

const Strategy &getStrategy(GpuStrategy kind) {
  for (const Strategy *strategy : getStrategies())
    if (strategy->getKind() == kind)
      return *strategy;
  llvm_unreachable("a strategy reports the wrong kind");
}

static Refusal findAnyRefusal(const Problem &problem,
                              const Schedule &schedule) {
  const GpuTarget &target = problem.target;
  if (schedule.threads > target.maxWorkgroupSize)
    return llvm::formatv("the target allows at most {0} threads in a workgroup",
                         target.maxWorkgroupSize)
        .str();
  const Strategy &strategy = getStrategy(schedule.strategy);
  if (Refusal refusal = strategy.findRefusal(problem, schedule))
    return refusal;
  int64_t partials = strategy.countSharedPartials(problem, schedule);
  if (partials > target.maxWorkgroupBytes / getPartialBytes(problem.op))
    return llvm::formatv("its partial results do not fit in the target's {0} "
                         "bytes of workgroup memory",
                         target.maxWorkgroupBytes)
        .str();
  return std::nullopt;
}

bool canRun(const Problem &problem, const Schedule &schedule) {
  return !findAnyRefusal(problem, schedule);
}

LogicalResult verifySchedule(const Problem &problem, const Schedule &schedule) {
  if (Refusal refusal = findAnyRefusal(problem, schedule))
    return problem.op.emitOpError()
           << "cannot run with " << schedule.toAttr(problem.op.getContext())
           << ": " << *refusal;
  return success();
}

} // namespace mlir::pool::shader
