#include "Codegen/GPU/Schedule/Schedule.h"

namespace mlir::pool::shader {

std::optional<Schedule> Schedule::fromAttr(GpuScheduleAttr attribute) {
  if (!attribute || !attribute.getBlock() || !attribute.getThreads())
    return std::nullopt;
  DenseI64ArrayAttr block = attribute.getBlock();
  return Schedule{attribute.getStrategy(), block[0], block[1], block[2],
                  *attribute.getThreads()};
}

GpuScheduleAttr Schedule::toAttr(MLIRContext *context) const {
  return GpuScheduleAttr::get(
      context, strategy,
      DenseI64ArrayAttr::get(context, {rows, columns, channels}), threads);
}

} // namespace mlir::pool::shader
