// A GPU schedule with every field filled in.

#ifndef POOL_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULE_H
#define POOL_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULE_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::shader {

struct Schedule {
  GpuStrategy strategy;
  /// The sizes of a block of outputs. The strategy decides whether one thread
  /// or one workgroup computes a block.
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t channels = 1;
  /// The number of threads in a workgroup.
  int64_t threads = 1;
  /// The size of a block on the axis outside the rows.
  int64_t depth = 1;

  /// Reads `attribute`. Returns nothing if it is null or leaves a field out.
  static std::optional<Schedule> fromAttr(GpuScheduleAttr attribute);
  /// `block` is that of an attribute, whose depth is optional.
  static Schedule get(GpuStrategy strategy, ArrayRef<int64_t> block,
                      int64_t threads);
  GpuScheduleAttr toAttr(MLIRContext *context) const;

  /// The number of outputs in a block.
  int64_t getBlockOutputs() const { return getBlockPositions() * channels; }
  /// The same, for one channel.
  int64_t getBlockPositions() const { return depth * rows * columns; }
};

} // namespace mlir::pool::shader

#endif // POOL_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULE_H
