// The workgroup strategy gives each workgroup a block of a few outputs, and
// splits its threads evenly among their windows:
//
//   for each tap of the thread's window:            // over the window's
//   threads
//     append the tap to the thread's partial result
//   shared[thread] = that result
//   for half = n/2, n/4, ..., 1:                    // n threads have a window
//     barrier
//     each of the first `half` threads merges in the result `half` further on
//   the first thread of each window finishes the output and stores it
//
// It takes every pooling, including indices and 64-bit values.

#include "Codegen/GPU/Emit/Blocks.h"
#include "Codegen/GPU/Emit/WindowShare.h"
#include "Codegen/GPU/Strategies/Thresholds.h"
#include "Codegen/GPU/Strategy.h"

namespace mlir::pool::shader {

namespace {
class WorkgroupStrategy : public Strategy {
public:
  Refusal findObstacle(const Problem &problem,
                       const Schedule &schedule) const override;
  int64_t countSharedPartials(const Problem &problem,
                              const Schedule &schedule) const override {
    return schedule.threads;
  }
  std::optional<StringRef>
  findReasonToPrefer(const Problem &problem) const override {
    return "the windows are long, so several threads of a workgroup share each";
  }
  int64_t getWantedThreads(const Problem &problem) const override;
  void chooseBlock(const Problem &problem, Schedule &schedule) const override;
  void emit(const Windows &windows, const Schedule &schedule) const override;
};
} // namespace

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

Refusal WorkgroupStrategy::findObstacle(const Problem &problem,
                                        const Schedule &schedule) const {
  if (!llvm::isPowerOf2_64(schedule.threads))
    return "the number of threads is not a power of two";
  if (schedule.threads % schedule.getBlockOutputs() != 0)
    return "the threads cannot be split evenly among the outputs of a block";
  return std::nullopt;
}

int64_t WorkgroupStrategy::getWantedThreads(const Problem &problem) const {
  using namespace thresholds;
  return problem.taps > kMostTapsForSubgroup ? kThreadsForLongestWindows
                                             : kDefaultThreads;
}

static int64_t getMostWorkgroupChannels(const Problem &problem) {
  using namespace thresholds;
  if (problem.taps > kMostTapsForSubgroup)
    return kWorkgroupChannelsForLongestWindows;
  return problem.outputs < kFewOutputs ? kWorkgroupChannelsForFewOutputs
                                       : kWorkgroupChannels;
}

void WorkgroupStrategy::chooseBlock(const Problem &problem,
                                    Schedule &schedule) const {
  using namespace thresholds;
  if (!problem.nest.channels.is(1))
    schedule.channels = coverWithPowerOfTwo(
        problem.typical.channels,
        std::min(getMostWorkgroupChannels(problem), schedule.threads));
  else if (problem.taps <= kMostTapsForSubgroup)
    setThreadsPerWindow(problem.nest, kTypicalSubgroupSize, schedule);
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

static int64_t getThreadsPerWindow(const Schedule &schedule) {
  return schedule.threads / schedule.getBlockOutputs();
}

static void emitWorkgroupKernel(const Windows &windows,
                                const Schedule &schedule, Shader &shader) {
  IRBuilder &b = shader.b;
  int64_t outputs = schedule.getBlockOutputs();
  int64_t threads = getThreadsPerWindow(schedule);
  // So that loads coalesce, neighbouring threads take neighbours in memory.
  // Where there are channels, those are the same tap of neighbouring outputs.
  // Otherwise they are neighbouring taps of the same output.
  bool hasChannels = !windows.nest.channels.is(1);
  Share share{hasChannels ? shader.thread / outputs : shader.thread % threads,
              threads};
  Int number = hasChannels ? shader.thread % outputs : shader.thread / threads;
  int64_t distanceToNextShare = hasChannels ? outputs : 1;

  Blocks blocks(windows.nest, schedule);
  BlockOutput output =
      blocks.getOutput(blocks.getOrigin(shader.workgroup), number);
  SharedPartials shared(shader, windows.reducer, schedule.threads);
  shared.store(reduceShare(windows, shader, output, share), shader.thread);
  for (int64_t half = threads / 2; half > 0; half /= 2) {
    shader.barrier();
    when(b, share.thread < half, [&] {
      Partial other = shared.load(shader.thread + half * distanceToNextShare);
      Partial own = shared.load(shader.thread);
      shared.store(windows.reducer.merge(own, other), shader.thread);
    });
  }
  when(b, output.exists & (share.thread == 0), [&] {
    windows.finish(shader, shared.load(shader.thread), output.position);
  });
}

void WorkgroupStrategy::emit(const Windows &windows,
                             const Schedule &schedule) const {
  Int blocks = Blocks(windows.nest, schedule).count();
  Int loopSteps = countShareSteps(windows, getThreadsPerWindow(schedule));
  Shader::launch(
      windows.b, blocks, schedule.threads, loopSteps,
      [&](Shader &shader) { emitWorkgroupKernel(windows, schedule, shader); });
}

const Strategy &getWorkgroupStrategy() {
  static const WorkgroupStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::shader
