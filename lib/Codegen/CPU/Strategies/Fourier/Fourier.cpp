// `pool.fourier`, which transforms each line of a buffer along one dimension:
//
//   for each task, on any thread:
//     allocate scratch memory
//     for each group of lines:
//       read it into the scratch memory, transform it there, and write it
//
// A vector holds either one element of each line in a group, or neighbouring
// elements of a single line. This file picks the faster of the two.

#include "Codegen/CPU/Strategies/UnscheduledOps.h"

#include "Codegen/CPU/Emit/HeapScratch.h"
#include "Codegen/CPU/Schedule/CostWeights.h"
#include "Codegen/CPU/Strategies/Fourier/Transfer.h"
#include "Codegen/Common/Spectral/Algorithms.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool::cpu {

/// A group whose working set would be larger than this takes fewer lines.
static constexpr int64_t kMaxArenaBytes = 64 << 20;
/// The bytes that a task should read, to be worth allocating its scratch
/// memory.
static constexpr int64_t kTaskBytes = 128 << 10;
/// The number of lines that is assumed if it is dynamic.
static constexpr int64_t kTypicalLines = 64;

namespace {
/// One way to lay vectors over the lines, and its estimated time.
struct Plan {
  VectorLayout layout;
  /// If the vectors lie along a line, which is then done as a matrix, the
  /// layout for transforming that matrix's columns.
  VectorLayout columns;
  /// The time for one line. The unit is one transform of a group of lines in
  /// the L1 cache.
  double time;
};
} // namespace

/// The plan with one line in each lane, which works for every op.
static Plan planAcross(FourierOp op, const Lines &input,
                       const CpuTarget &target, const CostWeights &weights) {
  int64_t count =
      (input.inner.is(1) ? input.outer : input.inner).constantOr(kTypicalLines);
  VectorLayout layout = {std::min<int64_t>(target.getLanes(op.getWorkingType()),
                                           llvm::PowerOf2Ceil(count)),
                         /*isAlongLine=*/false, getCapacity(op)};
  // The working set is two storages, since a pass reads one and writes another.
  auto getBytes = [&] {
    return 2 * layout.getStorageFloats() * getElementBytes(op.getWorkingType());
  };
  while (layout.lanes > 1 && getBytes() > kMaxArenaBytes)
    layout.lanes /= 2;
  double slowdown = weights.transformBeyondL2;
  if (getBytes() <= weights.transformL1Multiple * target.l1Bytes)
    slowdown = 1;
  else if (getBytes() <= target.l2Bytes / 2)
    slowdown = weights.transformInL2;
  return {layout, {}, slowdown * llvm::divideCeil(count, layout.lanes) / count};
}

/// The plan with vectors of `lanes` along one line. There is none unless every
/// length in `op` can be split into a matrix that is large enough.
static std::optional<Plan> planAlong(FourierOp op, int64_t lanes,
                                     const CostWeights &weights) {
  Plan plan = {{lanes, /*isAlongLine=*/true, getCapacity(op)},
               {lanes, /*isAlongLine=*/false, 0},
               0};
  for (int64_t length : getSmoothLengths(op)) {
    std::optional<MatrixSplit> split = MatrixSplit::choose(length, lanes);
    if (!split)
      return std::nullopt;
    plan.columns.capacity = std::max(plan.columns.capacity, split->columns);
    plan.time =
        std::max(plan.time, weights.transformAsMatrix * split->waste / lanes);
  }
  return plan;
}

static Plan choosePlan(FourierOp op, const Lines &input,
                       const CpuTarget &target) {
  const CostWeights weights = {};
  Plan best = planAcross(op, input, target, weights);
  // Vectors can lie only along a contiguous line.
  if (input.inner.is(1) && !isDense(op))
    for (int64_t lanes = target.getLanes(op.getWorkingType()); lanes > 1;
         lanes /= 2)
      if (std::optional<Plan> plan = planAlong(op, lanes, weights);
          plan && plan->time < best.time)
        best = *plan;
  return best;
}

static std::unique_ptr<VectorEngine> createEngine(IRBuilder &b,
                                                  const CpuTarget &target,
                                                  const Plan &plan,
                                                  Arena &arena) {
  if (plan.layout.isAlongLine)
    return std::make_unique<AlongLineEngine>(b, target, plan.layout,
                                             plan.columns, arena);
  return std::make_unique<VectorEngine>(b, target, plan.layout, arena);
}

void emitFourierOp(IRBuilder &b, const CpuTarget &target, FourierOp op) {
  Lines input = Lines::get(b, op, /*isOutput=*/false);
  Lines output = Lines::get(b, op, /*isOutput=*/true);
  if ((input.outer * input.inner).is(0))
    return;
  Plan plan = choosePlan(op, input, target);
  Int groups = countGroups(input, plan.layout);
  int64_t groupsPerTask =
      llvm::divideCeil(kTaskBytes, 2 * plan.layout.getStorageFloats());

  HeapScratch heap(b, target);
  Int tasks = ceilDiv(groups, groupsPerTask);
  forEachInParallel(b, tasks, kTaskBytes, [&](Int task) {
    heap.useAsNeeded(op.getWorkingType(), [&](const Buffer &memory) {
      Arena arena{memory};
      std::unique_ptr<VectorEngine> engine =
          createEngine(b, target, plan, arena);
      Int first = task * groupsPerTask;
      Int end = min(first + groupsPerTask, groups);
      forEach(b, {first, end}, 1, [&](Int group) {
        Signal x = readGroup(*engine, input, group);
        writeGroup(*engine, output, group,
                   emitFourier(*engine, op, std::move(x)));
      });
      return arena.used;
    });
  });
  heap.checkAllSucceeded();
}

} // namespace mlir::pool::cpu
