#include "Codegen/GPU/Schedule/Schedule.h"

namespace mlir::pool::shader {

std::optional<Schedule> Schedule::fromAttr(GpuScheduleAttr attribute) {
  if (!attribute || !attribute.getBlock() || !attribute.getThreads())
    return std::nullopt;
  return get(attribute.getStrategy(), attribute.getBlock(),
             *attribute.getThreads());
}

Schedule Schedule::get(GpuStrategy strategy, ArrayRef<int64_t> block,
                       int64_t threads) {
  ArrayRef<int64_t> inner = block.take_back(3);
  return {strategy, inner[0], inner[1],
          inner[2], threads,  block.size() > inner.size() ? block.front() : 1};
}

GpuScheduleAttr Schedule::toAttr(MLIRContext *context) const {
  int64_t block[] = {depth, rows, columns, channels};
  return GpuScheduleAttr::get(
      context, strategy,
      DenseI64ArrayAttr::get(context, ArrayRef(block).drop_front(depth == 1)),
      threads);
}

} // namespace mlir::pool::shader
