#include "Codegen/CPU/Schedule/Legality.h"

#include "Codegen/CPU/Emit/PackedIndices.h"
#include "Codegen/CPU/Emit/Reducer.h"
#include "Dialect/Utils/Lanes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::cpu {

/// The most bytes of partial results in one accumulator. LLVM splits a wide
/// vector into registers, so the code of every strategy grows with this.
static constexpr int64_t kMaxAccumulatorBytes = 1024;

Refusal findObstacle(ReduceWindowOp op, const Nest &nest,
                     const Schedule &schedule) {
  if (schedule.isAlongColumns() && !nest.denseRows)
    return "vectors along the columns need rows that are contiguous in memory";
  const Strategy &strategy = getStrategy(schedule.strategy);
  if (schedule.isAlongColumns() &&
      nest.channels.constantOr(strategy.takesDynamicChannels()) < 1)
    return "vectors along the columns need a static, nonzero number of "
           "channels";
  if (schedule.packsIndices(op)) {
    if (getElementWidth(op.getAccumulatorType()) > 32 || hasWindowPositions(op))
      return "this strategy packs each tap with its index in the input, which "
             "takes values of at most 32 bits";
    if (!schedule.getIndexScale(nest).getConstant())
      return "indices along the columns need a static number of channels";
  }
  return strategy.findObstacle(op, nest, schedule);
}

Refusal findBadSize(ReduceWindowOp op, const Nest &nest,
                    const Schedule &schedule) {
  const Strategy &strategy = getStrategy(schedule.strategy);
  int64_t channels = schedule.getVectorChannels(nest);
  if (schedule.lanes % channels != 0)
    return llvm::formatv("a vector along the columns holds whole columns, so "
                         "`lanes` must be a multiple of the {0} channels",
                         channels);
  if (schedule.isAlongColumns() && schedule.tileChannels != 0)
    return "a vector along the columns holds all channels, so the last size "
           "in `tile` must be 0";
  if (schedule.unroll > 1 && strategy.listUnrolls() == Choices{1})
    return "this strategy does not unroll, so `unroll` must be 1";
  if (Refusal refusal = refuseWideAccumulator(op, schedule, /*vectors=*/1))
    return refusal;
  return strategy.findBadSize(op, nest, schedule);
}

Refusal findRefusal(ReduceWindowOp op, const Schedule &schedule) {
  Nest nest = schedule.getNest(op);
  if (Refusal refusal = findObstacle(op, nest, schedule))
    return refusal;
  return findBadSize(op, nest, schedule);
}

LogicalResult verifySchedule(ReduceWindowOp op, const Schedule &schedule) {
  Refusal refusal = findRefusal(op, schedule);
  if (!refusal)
    return success();
  return op.emitOpError() << "cannot run with "
                          << schedule.toAttr(op.getContext()) << ": "
                          << *refusal;
}

SmallVector<Requirement, 2> getRequirements(ReduceWindowOp op, const Nest &nest,
                                            const Schedule &schedule) {
  SmallVector<Requirement, 2> all =
      getStrategy(schedule.strategy).getRequirements(op, nest, schedule);
  if (!schedule.packsIndices(op))
    return all;
  // The sizes are capped, so that their product cannot overflow.
  Int indices = 1;
  for (const Axis &axis : nest.axes)
    indices = max(indices, min(axis.planeStride, INT32_MAX) *
                               min(axis.input, INT32_MAX));
  all.push_back({min(indices, INT32_MAX) * schedule.getIndexScale(nest) <=
                     kMostPackedIndex,
                 "a plane has too many elements to pack its indices"});
  return all;
}

Bool meetsRequirements(ReduceWindowOp op, const Nest &nest,
                       const Schedule &schedule) {
  Bool all = true;
  for (const Requirement &requirement : getRequirements(op, nest, schedule))
    all = all & requirement.holds;
  return all;
}

Refusal refuseUnevenColumns(const Nest &nest, const Schedule &schedule) {
  if (schedule.isAlongColumns() && nest.columns().bins)
    return "vectors along the columns need windows of one width, but the "
           "op's bins differ in width";
  return std::nullopt;
}

Refusal refuseUnevenBins(const Nest &nest) {
  if (llvm::any_of(nest.axes, std::mem_fn(&Axis::bins)))
    return "this strategy needs windows of one size, but the op's bins differ "
           "in size";
  return refuseEmptyWindow(nest);
}

Refusal refuseEmptyWindow(const Nest &nest) {
  if (llvm::any_of(nest.axes,
                   [](const Axis &axis) { return axis.window.is(0); }))
    return "this strategy needs a window of at least one tap";
  return std::nullopt;
}

Refusal refuseWideAccumulator(ReduceWindowOp op, const Schedule &schedule,
                              int64_t vectors) {
  int64_t bytes = vectors * schedule.lanes *
                  getElementBytes(Reducer::getStateType(op, schedule));
  if (bytes <= kMaxAccumulatorBytes)
    return std::nullopt;
  return llvm::formatv("its vectors of partial results take {1} bytes, which "
                       "is more than {0} bytes",
                       kMaxAccumulatorBytes, bytes);
}

Refusal refuseLargeScratch(int64_t bytes, int64_t limit) {
  if (bytes <= limit)
    return std::nullopt;
  return llvm::formatv("a tile needs more than {0} KiB of scratch memory",
                       limit >> 10);
}

} // namespace mlir::pool::cpu
