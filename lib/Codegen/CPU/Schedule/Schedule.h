// A complete CPU schedule: `#pool.cpu_schedule` with every field set.

#ifndef POOL_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
#define POOL_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H

#include "Codegen/Common/Nest.h"

namespace mlir::pool::cpu {

struct Schedule {
  CpuStrategy strategy;
  /// The axis that the lanes of a vector run along.
  LaneAxis along;
  /// The elements in a vector, which may take several registers.
  int64_t lanes = 1;
  /// The outputs in a tile, which is the unit of work that a thread takes. A
  /// size of 0 stands for the whole axis.
  int64_t tileRows = 0;
  int64_t tileColumns = 0;
  int64_t tileChannels = 0;
  /// How many pieces of work advance side by side. Each strategy says what a
  /// piece is.
  int64_t unroll = 1;

  /// Reads `attribute`. Returns nothing if it is null or incomplete.
  static std::optional<Schedule> fromAttr(CpuScheduleAttr attribute);
  CpuScheduleAttr toAttr(MLIRContext *context) const;

  bool isAlongColumns() const { return along == LaneAxis::Columns; }
  bool isAlongChannels() const { return along == LaneAxis::Channels; }

  /// Whether each tap carries its index, as Emit/PackedIndices.h shows. The
  /// `InputOffsets` of the nest then have that index as a last entry,
  /// multiplied by `getIndexScale`.
  bool packsIndices(ReduceWindowOp op) const;
  /// Along the columns, the channels of a column count as indices of their own,
  /// so that any lane has its number as its offset.
  Int getIndexScale(const Nest &nest) const {
    return isAlongColumns() ? nest.channels : 1;
  }

  /// The axes of `op`, grouped into the rows, columns and channels that this
  /// schedule's sizes refer to. Dynamic sizes become IR values if there is a
  /// `builder`, and are unknown otherwise.
  Nest getNest(ReduceWindowOp op, IRBuilder *builder = nullptr) const;

  /// The number of output columns in one vector of results.
  int64_t getVectorColumns(const Nest &nest) const;
  /// The number of channels that a vector holds of each of its columns.
  int64_t getVectorChannels(const Nest &nest) const;
};

} // namespace mlir::pool::cpu

#endif // POOL_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
