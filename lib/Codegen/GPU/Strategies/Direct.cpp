// The direct strategy gives each thread one small block of outputs, which it
// computes straight from device memory, as Emit/BlockKernel.h shows.
// Neighbouring threads have neighbouring blocks, so their accesses coalesce.

#include "Codegen/GPU/Emit/BlockKernel.h"
#include "Codegen/GPU/Strategies/ThreadBlocks.h"

namespace mlir::pool::shader {

namespace {
class DirectStrategy : public Strategy {
public:
  Refusal findObstacle(const Problem &problem,
                       const Schedule &schedule) const override {
    return findThreadBlockObstacle(problem, schedule);
  }

  bool sharesAlongDepth() const override { return true; }

  void listBlocks(const Problem &problem, Schedule schedule,
                  OfferSchedule offer) const override {
    listThreadBlocks(problem, schedule, offer);
  }

  Cost estimate(const Problem &problem,
                const Schedule &schedule) const override {
    Cost cost = estimateThreadBlock(problem, schedule, /*isInputStaged=*/false,
                                    /*isOutputStaged=*/false);
    cost.workgroups =
        problem.countBlocks(schedule) / static_cast<double>(schedule.threads);
    return cost;
  }

  void emit(const Windows &windows, const Schedule &schedule) const override {
    Int blocks = Blocks(windows.nest, schedule).count();
    Int loopSteps = windows.countLoopSteps(windows.nest.axes);
    Shader::launchForEach(windows.b, blocks, schedule.threads, loopSteps,
                          [&](Shader &shader, Int blockNumber) {
                            emitBlockOfThread(windows, schedule, shader,
                                              blockNumber);
                          });
  }
};
} // namespace

const Strategy &getDirectStrategy() {
  static const DirectStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::shader
