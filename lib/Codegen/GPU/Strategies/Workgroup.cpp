// The workgroup strategy gives each workgroup a block of a few outputs, and
// splits its threads evenly among their windows:
//
//   for each tap of the thread's window:          // over the window's threads
//     append the tap to the thread's partial result
//   shared[thread] = that result
//   for half = n/2, n/4, ..., 1:                    // n threads have a window
//     barrier
//     each of the first `half` threads merges in the result `half` further on
//   the first thread of each window finishes the output and stores it
//
// A thread does all that for a vector of channels, where the sizes allow it.
// The strategy takes every pooling, including indices and 64-bit values.

#include "Codegen/GPU/Emit/Blocks.h"
#include "Codegen/GPU/Emit/WindowShare.h"
#include "Codegen/GPU/Strategies/Thresholds.h"
#include "Codegen/GPU/Strategy.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

namespace {
class WorkgroupStrategy : public Strategy {
public:
  Refusal findObstacle(const Problem &problem,
                       const Schedule &schedule) const override;
  int64_t countSharedPartials(const Problem &problem,
                              const Schedule &schedule) const override;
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

/// How many neighbouring channels a thread takes: as many as one load has,
/// unless their partials would not fit in workgroup memory.
static int64_t chooseThreadChannels(ReduceWindowOp op, const Nest &nest,
                                    const Schedule &schedule) {
  if (hasCostlyTaps(op))
    return 1;
  int64_t channels = chooseUnit(getElementTypeOrSelf(op.getInput()),
                                {nest.channels, schedule.channels});
  int64_t room = GpuTarget::lookUp(op).maxWorkgroupBytes / getPartialBytes(op);
  while (channels > 1 && channels * schedule.threads > room)
    channels /= 2;
  return channels;
}

Refusal WorkgroupStrategy::findObstacle(const Problem &problem,
                                        const Schedule &schedule) const {
  if (!llvm::isPowerOf2_64(schedule.threads))
    return "the number of threads is not a power of two";
  int64_t channels = chooseThreadChannels(problem.op, problem.nest, schedule);
  if (schedule.threads % (schedule.getBlockOutputs() / channels) != 0)
    return "the threads cannot be split evenly among the outputs of a block";
  return std::nullopt;
}

int64_t WorkgroupStrategy::countSharedPartials(const Problem &problem,
                                               const Schedule &schedule) const {
  return schedule.threads *
         chooseThreadChannels(problem.op, problem.nest, schedule);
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

/// `channels` is the number that each thread takes.
static int64_t getThreadsPerWindow(const Schedule &schedule, int64_t channels) {
  return schedule.threads * channels / schedule.getBlockOutputs();
}

static void emitWorkgroupKernel(const Windows &windows,
                                const Schedule &schedule, int64_t channels,
                                Shader &shader) {
  IRBuilder &b = shader.b;
  int64_t threads = getThreadsPerWindow(schedule, channels);
  int64_t vectors = schedule.getBlockOutputs() / channels;
  // So that loads coalesce, neighbouring threads take neighbours in memory.
  // Where there are channels, those are the same tap of neighbouring outputs.
  // Otherwise they are neighbouring taps of the same output.
  bool hasChannels = !windows.nest.channels.is(1);
  Share share{hasChannels ? shader.thread / vectors : shader.thread % threads,
              threads};
  Int number = hasChannels ? shader.thread % vectors * channels
                           : shader.thread / threads;
  int64_t distanceToNextShare = hasChannels ? vectors : 1;

  Blocks blocks(windows.nest, schedule);
  BlockOutput output =
      blocks.getOutput(blocks.getOrigin(shader.workgroup), number);
  // Neighbouring threads get neighbouring slots, which are in different banks.
  SharedPartials shared(shader, windows.reducer, schedule.threads * channels);
  auto slots = llvm::map_to_vector(llvm::seq(channels), [&](int64_t channel) {
    return shader.thread + channel * schedule.threads;
  });
  for (auto [own, slot] : llvm::zip_equal(
           reduceShare(windows, shader, output, share, channels), slots))
    shared.store(own, slot);
  for (int64_t half = threads / 2; half > 0; half /= 2) {
    shader.barrier();
    when(b, share.thread < half, [&] {
      for (Int slot : slots) {
        Partial other = shared.load(slot + half * distanceToNextShare);
        Partial own = shared.load(slot);
        shared.store(windows.reducer.merge(own, other), slot);
      }
    });
  }
  when(b, output.exists & (share.thread == 0), [&] {
    auto wholes =
        llvm::map_to_vector(slots, [&](Int slot) { return shared.load(slot); });
    windows.finish(shader, wholes, output.position);
  });
}

void WorkgroupStrategy::emit(const Windows &windows,
                             const Schedule &schedule) const {
  int64_t channels =
      chooseThreadChannels(windows.getOp(), windows.nest, schedule);
  Int blocks = Blocks(windows.nest, schedule).count();
  Int loopSteps =
      countShareSteps(windows, getThreadsPerWindow(schedule, channels));
  Shader::launch(windows.b, blocks, schedule.threads, loopSteps,
                 [&](Shader &shader) {
                   emitWorkgroupKernel(windows, schedule, channels, shader);
                 });
}

const Strategy &getWorkgroupStrategy() {
  static const WorkgroupStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::shader
