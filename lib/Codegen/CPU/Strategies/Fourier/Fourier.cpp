// for each task, on any thread:
//   allocate scratch memory
//   for each group of lines:
//     read it into the scratch memory, transform it there, and write it

#include "Codegen/CPU/Strategies/OtherOps.h"

#include "Codegen/CPU/Emit/HeapScratch.h"
#include "Codegen/CPU/Strategies/Fourier/Transfer.h"
#include "Codegen/Common/Spectral/Algorithms.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool {

/// Past this, lines get fewer lanes.
static constexpr int64_t kMaxArenaBytes = 64 << 20;
/// What a task should read, to be worth its allocation.
static constexpr int64_t kTaskBytes = 128 << 10;
/// What a dynamic number of lines counts as.
static constexpr int64_t kTypicalLines = 64;

namespace {
struct Plan {
  VectorLayout layout;
  /// For the columns of a line that the vectors lie along.
  VectorLayout columns;
  /// For each line, in units of a vectorized transform in the first-level
  /// cache.
  double time;
};
} // namespace

static Plan planAcross(FourierOp op, const Lines &input,
                       const CpuTarget &target) {
  int64_t count =
      (input.inner.is(1) ? input.outer : input.inner).constantOr(kTypicalLines);
  VectorLayout layout = {std::min<int64_t>(target.getLanes(op.getWorkingType()),
                                           llvm::PowerOf2Ceil(count)),
                         /*isAlong=*/false, getCapacity(op)};
  // A pass reads one storage and writes another.
  auto getBytes = [&] {
    return 2 * layout.getStorageFloats() * getElementBytes(op.getWorkingType());
  };
  while (layout.lanes > 1 && getBytes() > kMaxArenaBytes)
    layout.lanes /= 2;
  // Rough factors for the first cache, the second, and anything further.
  double slowdown = getBytes() <= 1.1 * target.l1Bytes ? 1
                    : getBytes() <= target.l2Bytes / 2 ? 1.4
                                                       : 3;
  return {layout, {}, slowdown * llvm::divideCeil(count, layout.lanes) / count};
}

static std::optional<Plan> planAlong(FourierOp op, int64_t lanes) {
  Plan plan = {{lanes, /*isAlong=*/true, getCapacity(op)},
               {lanes, /*isAlong=*/false, 0},
               0};
  for (int64_t length : getSmoothLengths(op)) {
    std::optional<Split> split = Split::choose(length, lanes);
    if (!split)
      return std::nullopt;
    plan.columns.capacity = std::max(plan.columns.capacity, split->columns);
    // The rotation between the two steps adds about a tenth.
    plan.time = std::max(plan.time, 1.1 * split->waste / lanes);
  }
  return plan;
}

static Plan choosePlan(FourierOp op, const Lines &input,
                       const CpuTarget &target) {
  Plan best = planAcross(op, input, target);
  if (input.inner.is(1) && !isDense(op))
    for (int64_t lanes = target.getLanes(op.getWorkingType()); lanes > 1;
         lanes /= 2)
      if (std::optional<Plan> plan = planAlong(op, lanes);
          plan && plan->time < best.time)
        best = *plan;
  return best;
}

static std::unique_ptr<VectorEngine> createEngine(IRBuilder &b,
                                                  const CpuTarget &target,
                                                  const Plan &plan,
                                                  Arena &arena) {
  if (plan.layout.isAlong)
    return std::make_unique<AlongEngine>(b, target, plan.layout, plan.columns,
                                         arena);
  return std::make_unique<VectorEngine>(b, target, plan.layout, arena);
}

void emitFourier(FourierOp op, const CpuTarget &target) {
  IRBuilder b(op.getLoc(), op);
  Lines input = Lines::get(b, op, /*isOutput=*/false),
        output = Lines::get(b, op, /*isOutput=*/true);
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

} // namespace mlir::pool
