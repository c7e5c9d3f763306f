#include "Codegen/CPU/Schedule/Schedule.h"

#include "Codegen/CPU/Emit/Reducer.h"
#include "Codegen/CPU/Schedule/Scratch.h"
#include "Dialect/Utils/Lanes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

// The rolling strategy has no loop over taps, so these bound its code.
static constexpr int64_t kMaxRollingExtent = 2048;
static constexpr int64_t kMaxRollingPlanes = 8;
static constexpr int64_t kMaxRollingSpan = 128;

/// The code of every strategy grows with the results that it holds side by
/// side.
static constexpr int64_t kMaxVectorBytes = 1024;

std::optional<Schedule> Schedule::fromAttr(CpuScheduleAttr attribute) {
  if (!attribute)
    return std::nullopt;
  std::optional<LaneAxis> along = attribute.getAlong();
  std::optional<int64_t> lanes = attribute.getLanes();
  DenseI64ArrayAttr tile = attribute.getTile();
  if (!along || !lanes || !tile)
    return std::nullopt;
  return Schedule{attribute.getStrategy(),
                  *along,
                  *lanes,
                  tile[0],
                  tile[1],
                  tile[2],
                  attribute.getUnroll().value_or(1)};
}

CpuScheduleAttr Schedule::toAttr(MLIRContext *context) const {
  return CpuScheduleAttr::get(
      context, strategy, along, lanes,
      DenseI64ArrayAttr::get(context, {tileRows, tileColumns, tileChannels}),
      unroll == 1 ? std::nullopt : std::optional(unroll));
}

Nest Schedule::adapt(ReduceWindowOp op, Nest nest) const {
  // Rolling down is cheaper than across, and needs no whole vector of channels.
  bool rollsAlongColumns =
      !nest.rows().pooled && !(nest.channels <= 8).isTrue();
  if (strategy == CpuStrategy::Reduce && unroll > 1)
    nest.foldRowsIntoColumns(op);
  else if (strategy == CpuStrategy::Rolling && along == LaneAxis::Columns &&
           rollsAlongColumns)
    nest.turnChannelsIntoColumns();
  else if (along == LaneAxis::Columns)
    nest.foldChannelsIntoColumns(op);
  return nest;
}

int64_t Schedule::getVectorChannels(const Nest &nest) const {
  return along == LaneAxis::Channels ? lanes : nest.channels.constantOr(1);
}

int64_t Schedule::getVectorColumns(const Nest &nest) const {
  return strategy == CpuStrategy::Reduce ? unroll
                                         : lanes / getVectorChannels(nest);
}

static bool hasConstantWindow(const Axis &axis) {
  return axis.window.getConstant() && axis.stride.getConstant() &&
         axis.dilation.getConstant();
}

static std::optional<StringRef> findObstacleToRolling(const Nest &nest) {
  if (!llvm::all_of(nest.axes, hasConstantWindow))
    return "its window is not a constant";
  auto isWide = [](const Axis &axis) {
    return (max(axis.getExtent(), axis.stride) > kMaxRollingExtent).isTrue();
  };
  if (llvm::any_of(nest.axes, isWide))
    return "its window or stride is over 2048 elements long";
  Int planes = 1;
  for (const Axis &axis : nest.outerAxes())
    planes = min(planes * axis.window, kMaxRollingExtent);
  if ((planes > kMaxRollingPlanes).isTrue())
    return "its window has more than 8 taps outside the rows and columns";
  return std::nullopt;
}

std::optional<StringRef> findObstacle(ReduceWindowOp op, const Nest &nest,
                                      const Schedule &schedule) {
  bool alongColumns = schedule.along == LaneAxis::Columns;
  if (alongColumns && !nest.denseRows)
    return "its rows are not contiguous";
  if (alongColumns && nest.channels.constantOr(0) < 1)
    return "its number of channels is not a positive constant";

  if (schedule.strategy == CpuStrategy::Reduce) {
    if (!alongColumns)
      return "the reduce strategy needs vectors along the columns";
    if (!nest.channels.is(1) || !nest.columns().dilation.is(1))
      return "the taps in a row of its window are not contiguous";
    return std::nullopt;
  }
  if (alongColumns && nest.columns().bins)
    return "its bins differ in size from one column to the next";
  if (schedule.strategy == CpuStrategy::Direct)
    return std::nullopt;

  if (op.getTieRule())
    return "it has indices, or a rule for ties";
  if (schedule.strategy == CpuStrategy::Blocked && alongColumns)
    return "the blocked strategy needs vectors along the channels";
  if (schedule.strategy == CpuStrategy::Blocked &&
      ((nest.rows().dilation > 1) | (nest.columns().dilation > 1)).isTrue())
    return kBlockedDilated;
  if (llvm::any_of(nest.axes, std::mem_fn(&Axis::bins)))
    return "its bins differ in size";
  if (llvm::any_of(nest.axes,
                   [](const Axis &axis) { return axis.window.is(0); }))
    return "its window is empty";
  return schedule.strategy == CpuStrategy::Rolling ? findObstacleToRolling(nest)
                                                   : std::nullopt;
}

std::optional<std::string> findBadSize(ReduceWindowOp op, const Nest &nest,
                                       const Schedule &schedule) {
  int64_t channels = schedule.getVectorChannels(nest);
  if (schedule.lanes % channels != 0)
    return llvm::formatv("the lanes are not a multiple of its {0} channels",
                         channels);
  if (schedule.along == LaneAxis::Columns && schedule.tileChannels != 0)
    return "vectors along the columns need all channels in a tile";
  if (schedule.unroll > 1 && !schedule.isUnrollable())
    return "its strategy does not unroll";

  int64_t stateBytes = getElementBytes(Reducer::getStateType(op));
  int64_t vectors =
      schedule.strategy == CpuStrategy::Reduce ? schedule.unroll : 1;
  if (vectors * schedule.lanes * stateBytes > kMaxVectorBytes)
    return llvm::formatv("its vectors take more than {0} bytes",
                         kMaxVectorBytes);

  int64_t scratchBytes = 0;
  switch (schedule.strategy) {
  case CpuStrategy::Direct:
    break;
  case CpuStrategy::Separable:
    scratchBytes = ScratchRows(op, nest, schedule).bytes;
    break;
  case CpuStrategy::Blocked:
    if (BlockedScratch(op, nest, schedule).fits.isFalse())
      return kBlockedTooLarge.str();
    break;
  case CpuStrategy::Reduce:
    if (!llvm::isPowerOf2_64(schedule.lanes))
      return "the reduce strategy needs a power of two of lanes";
    if (schedule.unroll > (op.getTieRule() ? 1 : schedule.lanes))
      return "the reduce strategy unrolls no more than its lanes, and not with "
             "indices";
    break;
  case CpuStrategy::Rolling:
    RollingState state(nest, schedule);
    if (state.span > kMaxRollingSpan)
      return llvm::formatv("a row of a strip is more than {0} vectors long",
                           kMaxRollingSpan);
    scratchBytes = state.getElements() * stateBytes;
  }
  if (scratchBytes > kMaxScratchBytes)
    return llvm::formatv("a tile needs more than {0} KiB of scratch memory",
                         kMaxScratchBytes >> 10);
  return std::nullopt;
}

LogicalResult verifySchedule(ReduceWindowOp op, const Nest &nest,
                             const Schedule &schedule) {
  std::optional<std::string> problem(findObstacle(op, nest, schedule));
  if (!problem)
    problem = findBadSize(op, nest, schedule);
  if (!problem)
    return success();
  return op.emitOpError() << "cannot run with "
                          << schedule.toAttr(op.getContext()) << ": "
                          << *problem;
}

} // namespace mlir::pool
