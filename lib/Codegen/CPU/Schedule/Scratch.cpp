#include "Codegen/CPU/Schedule/Scratch.h"

#include "Codegen/CPU/Emit/Span.h"
#include "Codegen/CPU/Emit/Taps.h"
#include "Dialect/Utils/Lanes.h"

namespace mlir::pool {

/// More elements than this fit in no scratch memory, and could overflow.
static Int saturate(Int x) { return min(x, kMaxHeapScratchBytes); }

static Int getSeparablePitch(const Nest &nest, const Schedule &schedule,
                             Int columns) {
  auto roundUp = [](Int x, int64_t step) { return ceilDiv(x, step) * step; };
  const Axis &axis = nest.columns();
  columns = roundUp(max(columns, 1), schedule.getVectorColumns(nest));
  Int inputs =
      (columns - 1) * saturate(axis.stride) + saturate(getColumnReach(axis));
  // The extra vector lets every pass over a row end in a whole one.
  return roundUp(inputs * schedule.getVectorChannels(nest), schedule.lanes) +
         schedule.lanes;
}

ScratchRows::ScratchRows(ReduceWindowOp op, const Nest &nest,
                         const Schedule &schedule) {
  auto getBound = [](int64_t tile, Int size) {
    return std::min(tile ? tile : kMaxScratchBytes,
                    size.constantOr(kMaxScratchBytes));
  };
  int64_t elementBytes = getElementBytes(Reducer::getStateType(op));
  int64_t columns = getBound(schedule.tileColumns, nest.columns().output);
  Int widest = getSeparablePitch(nest, schedule, columns);
  if (widest.getConstant()) {
    rowsAtOnce =
        std::max<int64_t>(getBound(schedule.tileRows, nest.rows().output), 1);
    capacity = *(rowsAtOnce * saturate(widest)).getConstant();
  } else {
    capacity = kMaxScratchBytes / 2 / elementBytes;
    rowsAtOnce =
        capacity /
        getSeparablePitch(nest, schedule, min(nest.columns().output, columns));
  }
  bytes = 2 * capacity * elementBytes;
}

Int getRunLength(Int window, Int stride) {
  Int run = 1;
  for (int64_t root : {3, 4, 5, 6, 8, 12, 16, 32, 64})
    run = select(window > root * (root - 1), root, run);
  return select((run + 2) * stride + window / run < window, run, 1);
}

Int getSharingRows(const AxisGeometry &rows) {
  Int count = ceilDiv(rows.window, rows.stride);
  return select((rows.dilation == 1) & (count >= 7), count, 1);
}

/// A row also has room for a block of outputs. Its odd length keeps it off the
/// cache sets of the next.
static Int countBlockedColumns(const Axis &axis, Int outputs, Int inputs) {
  Int span = (saturate(outputs) - 1) * saturate(axis.stride) + axis.window;
  return saturate(max(min(span, inputs), min(outputs, axis.window))) / 2 * 2 +
         1;
}

BlockedScratch::BlockedScratch(ReduceWindowOp op, const Nest &nest,
                               const Schedule &schedule) {
  const Axis &rows = nest.rows();
  const Axis &columns = nest.columns();
  // About the square root keeps the two kinds of rows equally few.
  Int sharing = ceilDiv(rows.window, rows.stride);
  blockRows = select(sharing <= 12, sharing, select(sharing <= 128, 8, 16));
  historyRows = saturate((rows.window - (blockRows - 1) * rows.stride) /
                         (blockRows * rows.stride));

  int64_t tile = schedule.tileColumns ? schedule.tileColumns : kMaxExtent;
  pitch = schedule.lanes *
          countBlockedColumns(columns, min(tile, max(columns.output, 1)),
                              columns.input);
  Int greatestPitch =
      schedule.lanes *
      countBlockedColumns(columns, min(tile, columns.output.constantOr(tile)),
                          columns.input.constantOr(kMaxExtent));
  int64_t room =
      kMaxHeapScratchBytes / getElementBytes(Reducer::getStateType(op));
  fits = Bool((getRows() * greatestPitch <= room).isTrue()) |
         (getRows() * pitch <= room);
  isUndilated = (rows.dilation == 1) & (columns.dilation == 1);
}

RollingState::RollingState(const Nest &nest, const Schedule &schedule)
    : reducesAcrossFirst(nest.rows().stride.is(1)), lanes(schedule.lanes) {
  int64_t columns = schedule.getVectorColumns(nest);
  span = *ceilDiv(nest.columns().getSpan(schedule.unroll * columns), columns)
              .getConstant();
  int64_t rows = 0;
  for (Phase phase : getPhases(nest.rows()))
    rows += phase.getLag();
  history = rows * (reducesAcrossFirst ? schedule.unroll : span);
}

} // namespace mlir::pool
