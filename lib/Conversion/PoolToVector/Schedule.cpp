#include "Conversion/PoolToVector/Schedule.h"

#include "Conversion/PoolToVector/Reducer.h"
#include "Conversion/PoolToVector/Taps.h"

namespace mlir::pool {

std::optional<Schedule> Schedule::fromAttr(CpuScheduleAttr attribute) {
  if (!attribute)
    return std::nullopt;
  std::optional<LaneAxis> along = attribute.getAlong();
  std::optional<int64_t> lanes = attribute.getLanes();
  DenseI64ArrayAttr tile = attribute.getTile();
  if (!along || !lanes || !tile)
    return std::nullopt;
  return Schedule{
      attribute.getStrategy(), *along, *lanes, tile[0], tile[1], tile[2]};
}

CpuScheduleAttr Schedule::toAttr(MLIRContext *context) const {
  return CpuScheduleAttr::get(
      context, strategy, along, lanes,
      DenseI64ArrayAttr::get(context, {tileRows, tileColumns, tileChannels}));
}

int64_t Schedule::getVectorChannels(const Nest &nest) const {
  return along == LaneAxis::Channels ? lanes : nest.channels.constantOr(1);
}

int64_t Schedule::getVectorColumns(const Nest &nest) const {
  return strategy == CpuStrategy::Reduce ? 1 : lanes / getVectorChannels(nest);
}

static bool hasConstantWindow(const Axis &axis) {
  return !axis.bins && axis.window.constantOr(0) > 0 &&
         axis.stride.getConstant() && axis.dilation.getConstant();
}

std::optional<StringRef> findObstacle(ReduceWindowOp op, const Nest &nest,
                                      CpuStrategy strategy, LaneAxis along) {
  if (along == LaneAxis::Columns && !nest.denseRows)
    return "its rows are not contiguous";
  if (along == LaneAxis::Columns && nest.channels.constantOr(0) < 1)
    return "its number of channels is not a positive constant";

  if (strategy == CpuStrategy::Reduce) {
    if (along != LaneAxis::Columns)
      return "the reduce strategy needs vectors along the columns";
    if (!nest.channels.is(1) || !nest.columns().dilation.is(1))
      return "the taps in a row of its window are not contiguous";
    return std::nullopt;
  }
  if (along == LaneAxis::Columns && nest.columns().bins)
    return "its bins differ in size from one column to the next";
  if (strategy == CpuStrategy::Separable) {
    if (op.getTieRule())
      return "it has indices, or a rule for ties";
    if (!llvm::all_of(nest.axes, hasConstantWindow))
      return "its window is not a constant";
  }
  return std::nullopt;
}

/// The outputs that a tile has on an axis. Saturates.
static int64_t getTileBound(int64_t tile, Int size) {
  return std::min(tile ? tile : kMaxScratchBytes,
                  size.constantOr(kMaxScratchBytes));
}

int64_t getScratchPitch(const Nest &nest, const Schedule &schedule) {
  const Axis &axis = nest.columns();
  auto limit = [](Int x) {
    return std::min(x.constantOr(kMaxScratchBytes), kMaxScratchBytes);
  };
  auto columns = static_cast<int64_t>(llvm::alignTo(
      std::max<int64_t>(getTileBound(schedule.tileColumns, axis.output), 1),
      schedule.getVectorColumns(nest)));
  int64_t inputs =
      (columns - 1) * limit(axis.stride) + limit(getColumnReach(axis));
  // The extra vector lets every pass over a row end in a whole one.
  return static_cast<int64_t>(llvm::alignTo(
             inputs * schedule.getVectorChannels(nest), schedule.lanes)) +
         schedule.lanes;
}

int64_t getScratchBytes(ReduceWindowOp op, const Nest &nest,
                        const Schedule &schedule) {
  int64_t pitch = std::min(getScratchPitch(nest, schedule), kMaxScratchBytes);
  return 2 * getTileBound(schedule.tileRows, nest.rows().output) * pitch *
         Reducer::getStateType(op).getIntOrFloatBitWidth() / 8;
}

LogicalResult verifySchedule(ReduceWindowOp op, const Nest &nest,
                             const Schedule &schedule) {
  auto refuse = [&] {
    return op.emitOpError()
           << "cannot run with " << schedule.toAttr(op.getContext()) << ": ";
  };
  if (std::optional<StringRef> obstacle =
          findObstacle(op, nest, schedule.strategy, schedule.along))
    return refuse() << *obstacle;
  if (schedule.lanes % schedule.getVectorChannels(nest) != 0)
    return refuse() << "the lanes are not a multiple of its "
                    << schedule.getVectorChannels(nest) << " channels";
  if (schedule.along == LaneAxis::Columns && schedule.tileChannels != 0)
    return refuse() << "vectors along the columns need all channels in a tile";
  if (schedule.strategy == CpuStrategy::Reduce &&
      !llvm::isPowerOf2_64(schedule.lanes))
    return refuse() << "the reduce strategy needs a power of two of lanes";
  if (schedule.strategy == CpuStrategy::Separable &&
      getScratchBytes(op, nest, schedule) > kMaxScratchBytes)
    return refuse() << "a tile needs more than " << (kMaxScratchBytes >> 10)
                    << " KiB of scratch memory";
  return success();
}

} // namespace mlir::pool
