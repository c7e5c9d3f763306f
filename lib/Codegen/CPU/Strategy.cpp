// Looks strategies up by name, and defines the defaults of their interface.

#include "Codegen/CPU/Strategy.h"

#include "Codegen/CPU/Schedule/TileSizes.h"
#include "Codegen/CPU/Schedule/VectorWidths.h"

namespace mlir::pool::cpu {

static constexpr CpuStrategy kAllStrategies[] = {
#define POOL_CPU_STRATEGY(Name) CpuStrategy::Name,
#include "Codegen/CPU/Strategies/Strategies.def"
};
static_assert(std::size(kAllStrategies) == getMaxEnumValForCpuStrategy() + 1,
              "each case of Pool_CpuStrategy needs a line in Strategies.def");

ArrayRef<CpuStrategy> getAllStrategies() { return kAllStrategies; }

const Strategy &getStrategy(CpuStrategy name) {
  switch (name) {
#define POOL_CPU_STRATEGY(Name)                                                \
  case CpuStrategy::Name:                                                      \
    return get##Name##Strategy();
#include "Codegen/CPU/Strategies/Strategies.def"
  }
  llvm_unreachable("unknown CPU strategy");
}

void Strategy::adaptNest(ReduceWindowOp op, Nest &nest,
                         const Schedule &schedule) const {
  if (schedule.isAlongColumns())
    nest.foldChannelsIntoColumns(op);
}

int64_t Strategy::getVectorColumns(const Nest &nest,
                                   const Schedule &schedule) const {
  return schedule.lanes / schedule.getVectorChannels(nest);
}

Choices Strategy::listLanes(const Problem &problem,
                            const Schedule &schedule) const {
  return listOutputWidths(problem, schedule, countUsefulRegisters(problem));
}

void Strategy::chooseTile(const Problem &problem, Schedule &schedule) const {
  chooseTileForThreads(problem, schedule);
}

bool Strategy::takesLongToCompile(const Problem &problem,
                                  const Schedule &schedule) const {
  return problem.countRegisters(schedule.lanes) > kMaxVectorRegisters;
}

} // namespace mlir::pool::cpu
