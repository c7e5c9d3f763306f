// The subgroup strategy gives each workgroup a block of outputs, and has the
// threads of one subgroup share each window:
//
//   for each output of the block:                   // over the subgroups
//     for each tap of its window:                   // over its threads
//       append the tap to the thread's partial result
//     combine the threads' results with gpu.subgroup_reduce
//     the first thread finishes the output and stores it
//
// It needs no workgroup memory and no barrier, and assumes no subgroup size.

#include "Codegen/GPU/Emit/Blocks.h"
#include "Codegen/GPU/Emit/WindowShare.h"
#include "Codegen/GPU/Strategies/Thresholds.h"
#include "Codegen/GPU/Strategy.h"
#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::pool::shader {

/// The smallest subgroup that the bound on loop iterations allows for.
static constexpr int64_t kLeastSubgroupSize = 4;
/// An allowance, for each output, for the iterations of the loop over outputs
/// and for those that only end a loop.
static constexpr int64_t kExtraStepsPerOutput = 8;

namespace {
class SubgroupStrategy : public Strategy {
public:
  Refusal findObstacle(const Problem &problem,
                       const Schedule &schedule) const override;
  std::optional<StringRef>
  findReasonToPrefer(const Problem &problem) const override;
  void chooseBlock(const Problem &problem, Schedule &schedule) const override;
  void emit(const Windows &windows, const Schedule &schedule) const override;
};
} // namespace

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

Refusal SubgroupStrategy::findObstacle(const Problem &problem,
                                       const Schedule &schedule) const {
  if (!problem.target.hasSubgroupArithmetic)
    return "the target has no subgroup arithmetic";
  if (problem.op.getTieRule())
    return "it has indices or a rule for ties, and a subgroup reduction does "
           "not tell which tap won";
  if (getBytes(getPartialType(problem.op)) > kWordBytes)
    return "it accumulates in 64 bits, and subgroup reductions are only used "
           "on 32";
  return std::nullopt;
}

std::optional<StringRef>
SubgroupStrategy::findReasonToPrefer(const Problem &problem) const {
  if (problem.nest.channels.is(1) &&
      problem.taps <= thresholds::kMostTapsForSubgroup)
    return "the windows are long and their rows are contiguous, so the threads "
           "of a subgroup can read one together";
  return std::nullopt;
}

void SubgroupStrategy::chooseBlock(const Problem &problem,
                                   Schedule &schedule) const {
  using namespace thresholds;
  if (problem.taps <= kMostTapsForSubgroup)
    setThreadsPerWindow(problem.nest, kTypicalSubgroupSize, schedule);
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

static gpu::AllReduceOperation getSubgroupReduction(Combiner combiner) {
  if (isSum(combiner))
    return gpu::AllReduceOperation::ADD;
  return *gpu::symbolizeAllReduceOperation(stringifyCombiner(combiner));
}

/// Finds the thread's number in its subgroup, and the subgroup's size, by
/// adding up a 1 from each thread. The built-in variables will not do: a driver
/// may run fewer threads than the size it reports, and number them with gaps.
static Share findShareInSubgroup(IRBuilder &b) {
  auto countThreads = [&](spirv::GroupOperation which) -> Int {
    Value count = spirv::GroupNonUniformIAddOp::create(
        b, b.getI32Type(), spirv::Scope::Subgroup, which,
        createIntSplat(b, b.getI32Type(), 1), /*cluster_size=*/Value());
    return {b, fromWords(b, count, b.getIndexType())};
  };
  return {countThreads(spirv::GroupOperation::ExclusiveScan),
          countThreads(spirv::GroupOperation::Reduce)};
}

static void emitSubgroupKernel(const Windows &windows, const Schedule &schedule,
                               Shader &shader) {
  IRBuilder &b = shader.b;
  Blocks blocks(windows.nest, schedule);
  Position origin = blocks.getOrigin(shader.workgroup);
  Share share = findShareInSubgroup(b);
  Int subgroup(b, gpu::SubgroupIdOp::create(b, /*upper_bound=*/nullptr));
  Int subgroups(b, gpu::NumSubgroupsOp::create(b, /*upper_bound=*/nullptr));
  forEach(
      b, {subgroup, schedule.getBlockOutputs()}, subgroups, [&](Int number) {
        BlockOutput output = blocks.getOutput(origin, number);
        Partial own =
            reduceShare(windows, shader, output, share, /*channels=*/1).front();
        Value whole = gpu::SubgroupReduceOp::create(
            b, own.value, getSubgroupReduction(windows.reducer.getCombiner()),
            /*uniform=*/false);
        when(b, output.exists & (share.thread == 0), [&] {
          windows.finish(shader, Partial{whole, {}}, output.position);
        });
      });
}

/// A bound on the loop iterations of one thread. It is taken for the smallest
/// subgroups: in larger ones a thread has more outputs, but fewer taps of each.
static Int countSubgroupLoopSteps(const Windows &windows,
                                  const Schedule &schedule) {
  int64_t outputs = schedule.getBlockOutputs();
  // The last subgroup may be partly filled, down to a single thread.
  int64_t leastThreads =
      schedule.threads % kLeastSubgroupSize == 0 ? kLeastSubgroupSize : 1;
  return countShareSteps(windows, leastThreads) *
             ceilDiv(outputs * kLeastSubgroupSize, schedule.threads) +
         kExtraStepsPerOutput * outputs;
}

void SubgroupStrategy::emit(const Windows &windows,
                            const Schedule &schedule) const {
  Int loopSteps = countSubgroupLoopSteps(windows, schedule);
  Shader::launch(windows.b, Blocks(windows.nest, schedule).count(),
                 schedule.threads, loopSteps, [&](Shader &shader) {
                   emitSubgroupKernel(windows, schedule, shader);
                 });
}

const Strategy &getSubgroupStrategy() {
  static const SubgroupStrategy strategy;
  return strategy;
}

} // namespace mlir::pool::shader
