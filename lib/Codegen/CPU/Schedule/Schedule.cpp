#include "Codegen/CPU/Schedule/Schedule.h"

#include "Codegen/CPU/Strategy.h"

namespace mlir::pool::cpu {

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

Nest Schedule::getNest(ReduceWindowOp op, IRBuilder *builder) const {
  Nest nest = Nest::get(op, builder);
  getStrategy(strategy).adaptNest(op, nest, *this);
  if (!packsIndices(op))
    return nest;
  for (Axis &axis : nest.axes) {
    Extents strides(op.getInputs().size(), 0);
    strides.push_back(axis.planeStride * getIndexScale(nest));
    axis.inputStrides = axis.inputStrides + InputOffsets(strides);
  }
  return nest;
}

bool Schedule::packsIndices(ReduceWindowOp op) const {
  return op.getTieRule() && getStrategy(strategy).sharesWork();
}

int64_t Schedule::getVectorColumns(const Nest &nest) const {
  return getStrategy(strategy).getVectorColumns(nest, *this);
}

int64_t Schedule::getVectorChannels(const Nest &nest) const {
  return isAlongChannels() ? lanes : nest.channels.constantOr(1);
}

} // namespace mlir::pool::cpu
