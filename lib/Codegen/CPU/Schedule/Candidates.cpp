#include "Codegen/CPU/Schedule/Candidates.h"

#include "Codegen/CPU/Schedule/Scratch.h"
#include "Codegen/CPU/Schedule/TileSizes.h"
#include "Dialect/IR/Combiners.h"

#include <numeric>

namespace mlir::pool {

static constexpr double kImpossible = std::numeric_limits<double>::infinity();
static constexpr int64_t kMaxLanes = 512;
/// A longer vector or row of a strip takes long to compile, and does not stay
/// in registers.
static constexpr int64_t kMaxVectorRegisters = 8;
static constexpr int64_t kMaxSpanRegisters = 24;

/// A global sum needs few registers but its accumulators, and reads fastest in
/// long runs. On a large input, the threads need the channels in more parts.
static int64_t getMaxRegisters(const Problem &problem,
                               const Schedule &schedule) {
  bool isGlobalSum = schedule.strategy == CpuStrategy::Direct &&
                     schedule.along == LaneAxis::Channels &&
                     problem.nest.columns().global &&
                     isSum(problem.op.getCombiner());
  bool isSmall =
      problem.nest.count(&Axis::input).getConstant() &&
      problem.getBytes() <= 4.0 * static_cast<double>(problem.target.l2Bytes);
  return isGlobalSum && isSmall ? 12 : kMaxVectorRegisters;
}

using Sizes = SmallVector<int64_t, 8>;

static Sizes listLanes(const Problem &problem, const Schedule &schedule) {
  const Nest &nest = problem.typical;
  int64_t channels = *nest.channels.getConstant();
  int64_t unit = problem.native;
  Int needed = channels;
  if (schedule.strategy == CpuStrategy::Reduce) {
    needed = nest.columns().window;
  } else if (schedule.along == LaneAxis::Columns) {
    // A vector along the columns takes whole columns and whole registers.
    unit = std::lcm(channels, unit);
    needed = nest.columns().output;
  } else if (!problem.nest.channels.getConstant()) {
    needed = 4 * unit;
  }
  int64_t per = schedule.along == LaneAxis::Columns ? channels : 1;
  auto enough =
      static_cast<int64_t>(llvm::PowerOf2Ceil(*needed.getConstant())) * per;
  bool cutsIntoRegisters =
      schedule.strategy == CpuStrategy::Rolling && !llvm::isPowerOf2_64(enough);
  if (enough <= unit && !cutsIntoRegisters)
    return {std::min(enough, kMaxLanes)};

  // Loops over taps need several accumulators to keep a core busy.
  bool loops = !llvm::all_of(problem.nest.axes, std::mem_fn(&Axis::unrolled));
  int64_t most = loops && schedule.strategy != CpuStrategy::Rolling &&
                         !problem.op.getTieRule()
                     ? getMaxRegisters(problem, schedule)
                     : 2;
  if (schedule.strategy == CpuStrategy::Blocked)
    most = 4;
  if (schedule.strategy == CpuStrategy::Rolling ||
      (schedule.strategy == CpuStrategy::Reduce && schedule.unroll > 1))
    most = 1;
  // Sizes from the run time bring branches, which vectors of odd sizes cross
  // slowly.
  bool isStatic = problem.nest.count(&Axis::output).getConstant().has_value();
  if (!isStatic && schedule.along == LaneAxis::Columns)
    most = std::min<int64_t>(most,
                             schedule.strategy == CpuStrategy::Reduce ? 4 : 2);
  // So does a last vector that is not whole, in the long loop of a global
  // pooling.
  bool avoidsRests = schedule.strategy == CpuStrategy::Direct &&
                     llvm::any_of(nest.axes, std::mem_fn(&Axis::global));
  Sizes sizes = {std::min(unit, kMaxLanes)};
  for (int64_t lanes = 2 * unit;
       lanes <= std::min({most * problem.native, enough, kMaxLanes});
       lanes += isStatic ? unit : lanes)
    if (!avoidsRests || llvm::isPowerOf2_64(lanes / unit) ||
        (needed * per % lanes).is(0))
      sizes.push_back(lanes);
  return sizes;
}

static Sizes listUnrolls(CpuStrategy strategy) {
  if (strategy == CpuStrategy::Rolling)
    return {1, 2, 3, 4, 5, 6, 7, 8};
  if (strategy == CpuStrategy::Reduce)
    return {1, 2, 3, 4, 6, 8};
  if (strategy == CpuStrategy::Direct)
    return {1, 4};
  return {1};
}

static bool takesLongToCompile(const Problem &problem,
                               const Schedule &schedule) {
  int64_t registers = llvm::divideCeilSigned(schedule.lanes, problem.native);
  if (schedule.strategy != CpuStrategy::Rolling)
    return registers > getMaxRegisters(problem, schedule);
  int64_t span = RollingState(problem.nest, schedule).span * registers;
  Int loads =
      span * min(problem.nest.rows().stride, problem.nest.rows().window);
  for (const Axis &axis : problem.nest.outerAxes())
    loads = loads * axis.window;
  // Each load that the CPU cannot mask brings a loop of its own.
  bool isMasked = 8 * problem.elementBytes >= problem.target.maskedLoadBits ||
                  problem.nest.count(&Axis::input).getConstant();
  return span > kMaxSpanRegisters || (loads > (isMasked ? 96 : 24)).isTrue();
}

static Candidate complete(const Problem &problem, Schedule schedule,
                          DenseI64ArrayAttr tile) {
  if (tile) {
    schedule.tileRows = tile[0];
    schedule.tileColumns = tile[1];
    schedule.tileChannels = tile[2];
  } else if (schedule.lanes % schedule.getVectorChannels(problem.nest) == 0) {
    chooseTile(problem, schedule);
  }
  if (findBadSize(problem.op, problem.nest, schedule))
    return {schedule, kImpossible};
  return {schedule, estimateCycles(problem, schedule) *
                        (takesLongToCompile(problem, schedule) ? 10 : 1)};
}

Candidate findBestCandidate(ReduceWindowOp op, const CpuTarget &target,
                            CpuScheduleAttr request) {
  CpuStrategy strategy = request.getStrategy();
  SmallVector<LaneAxis, 2> axes = {LaneAxis::Channels, LaneAxis::Columns};
  if (request.getAlong() || strategy == CpuStrategy::Reduce)
    axes = {request.getAlong().value_or(LaneAxis::Columns)};

  SmallVector<Candidate> candidates;
  for (LaneAxis along : axes) {
    for (int64_t unroll : request.getUnroll() ? Sizes{*request.getUnroll()}
                                              : listUnrolls(strategy)) {
      Schedule schedule{strategy, along};
      schedule.unroll = unroll;
      Problem problem(op, target, schedule);
      if (findObstacle(op, problem.nest, schedule)) {
        candidates.push_back({schedule, kImpossible});
        continue;
      }
      for (int64_t lanes : request.getLanes() ? Sizes{*request.getLanes()}
                                              : listLanes(problem, schedule)) {
        schedule.lanes = lanes;
        candidates.push_back(complete(problem, schedule, request.getTile()));
      }
    }
  }
  // A later one has more code, so it must be clearly faster.
  Candidate best = candidates.front();
  for (const Candidate &candidate : candidates)
    if (candidate.cycles < 0.99 * best.cycles)
      best = candidate;
  return best;
}

} // namespace mlir::pool
