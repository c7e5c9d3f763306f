// The direct strategy gives each thread a small block of outputs:
//
//   for each input row of the block:
//     load the row's span, in vectors, once
//     reduce across, for each column of the block
//     add that to the block's rows whose windows have it
//   finish and store, in vectors
//
// Neighbouring threads have neighbouring blocks, so their accesses coalesce. A
// block of one row and one column takes any window, in loops.

#include "Codegen/GPU/Emit/Windows.h"

#include <map>

namespace mlir::pool::shader {
namespace {

class Block {
public:
  Block(const Windows &windows, const Schedule &schedule, Shader &shader,
        Int number);
  void emit() const;

private:
  /// The partial of each channel at a place.
  Partials takeChannels(Tap tap) const;
  /// For each column of the block, and each channel.
  Partials reduceAcross(Tap row) const;
  /// For each row as well.
  Partials reducePlane(Tap plane) const;
  void finishRow(ArrayRef<Partial> partials, Position position) const;

  const Windows &windows;
  const Nest &nest;
  const Schedule &schedule;
  Shader &shader;
  const Position origin;
  /// The columns that one load takes, where there is one channel.
  const int64_t loadColumns;
  const DeviceArray input;
};

} // namespace

static int64_t chooseLoadColumns(const Windows &windows,
                                 const Schedule &schedule) {
  const Axis &axis = windows.nest.columns();
  if (!windows.nest.channels.is(1) || schedule.columns == 1 ||
      !axis.padLow.getConstant())
    return 1;
  return chooseUnit(windows.getInputType(),
                    schedule.columns * *axis.stride.getConstant(), axis.input);
}

Block::Block(const Windows &windows, const Schedule &schedule, Shader &shader,
             Int number)
    : windows(windows), nest(windows.nest), schedule(schedule), shader(shader),
      origin(windows.getBlockOrigin(schedule, number)),
      loadColumns(chooseLoadColumns(windows, schedule)),
      input(windows.bindInput(
          shader, loadColumns * chooseUnit(windows.getInputType(),
                                           schedule.channels, nest.channels))) {
}

Partials Block::takeChannels(Tap tap) const {
  Partials partials;
  for (int64_t channel = 0; channel < schedule.channels;
       channel += input.getUnit())
    for (Value element : input.load(tap.offset + origin.back() + channel))
      partials.push_back(windows.take(element, tap));
  return partials;
}

/// Whether all of the taps of blocks of `size` outputs are in the input.
static bool staysInside(const Axis &axis, int64_t size) {
  return !axis.hasBorder() && (axis.output % size).is(0);
}

Partials Block::reduceAcross(Tap row) const {
  const Axis &axis = nest.columns();
  Int start = axis.getStart(origin.end()[-2]);
  bool inside = staysInside(axis, schedule.columns);
  // By their distance from `start`.
  std::map<int64_t, Partials> span;
  auto load = [&](int64_t distance) {
    if (loadColumns == 1) {
      span[distance] = takeChannels(row.at(axis, start + distance, inside));
      return;
    }
    // A vector is aligned, so it is wholly inside the row or wholly outside.
    int64_t first = distance - llvm::mod(distance - *axis.padLow.getConstant(),
                                         loadColumns);
    Tap tap = row.at(axis, start + first, inside);
    Values elements = input.load(tap.offset / loadColumns * loadColumns);
    for (int64_t i : llvm::seq(loadColumns))
      span[first + i] = {windows.take(
          elements[i], {0, tap.index + i * axis.planeStride, tap.valid})};
  };

  Partials partials(schedule.columns * schedule.channels);
  for (int64_t column : llvm::seq(schedule.columns))
    for (int64_t tap : llvm::seq(*axis.window.getConstant())) {
      int64_t distance =
          *(column * axis.stride + tap * axis.dilation).getConstant();
      if (!span.count(distance))
        load(distance);
      for (int64_t channel : llvm::seq(schedule.channels)) {
        Partial &partial = partials[column * schedule.channels + channel];
        partial = windows.append(partial, span[distance][channel]);
      }
    }
  return partials;
}

Partials Block::reducePlane(Tap plane) const {
  const Axis &axis = nest.rows();
  Int start = axis.getStart(origin.end()[-3]);
  std::map<int64_t, Partials> rows;
  Partials all;
  for (int64_t row : llvm::seq(schedule.rows)) {
    Partials partials(schedule.columns * schedule.channels);
    for (int64_t tap : llvm::seq(*axis.window.getConstant())) {
      int64_t distance =
          *(row * axis.stride + tap * axis.dilation).getConstant();
      if (!rows.count(distance))
        rows[distance] = reduceAcross(
            plane.at(axis, start + distance, staysInside(axis, schedule.rows)));
      for (auto [partial, next] : llvm::zip_equal(partials, rows[distance]))
        partial = windows.append(partial, next);
    }
    all.append(partials);
  }
  return all;
}

void Block::finishRow(ArrayRef<Partial> partials, Position position) const {
  const Axis &axis = nest.columns();
  size_t columns = position.size() - 2;
  bool isWhole = (axis.output % schedule.columns).is(0);
  if (nest.channels.is(1) && isWhole)
    return windows.finish(shader, partials, position, columns,
                          schedule.columns);
  for (int64_t column : llvm::seq(schedule.columns)) {
    position[columns] = origin[columns] + column;
    when(shader.b,
         Bool(isWhole || column == 0) | (position[columns] < axis.output), [&] {
           windows.finish(
               shader,
               partials.slice(column * schedule.channels, schedule.channels),
               position, columns + 1, schedule.channels);
         });
  }
}

void Block::emit() const {
  int64_t perRow = schedule.columns * schedule.channels;
  Partials partials =
      schedule.rows * schedule.columns == 1
          ? windows.reduceTaps(nest.axes, origin, {}, perRow,
                               [&](Tap tap) { return takeChannels(tap); })
          : windows.reduceTaps(nest.outerAxes(), origin, {},
                               schedule.rows * perRow,
                               [&](Tap tap) { return reducePlane(tap); });
  bool isWhole = (nest.rows().output % schedule.rows).is(0);
  for (int64_t row : llvm::seq(schedule.rows)) {
    Position position = origin;
    Int &place = position.end()[-3];
    place = place + row;
    when(shader.b, Bool(isWhole || row == 0) | (place < nest.rows().output),
         [&] {
           finishRow(ArrayRef(partials).slice(row * perRow, perRow), position);
         });
  }
}

void emitDirect(const Windows &windows, const Schedule &schedule) {
  Shader::launchForEach(windows.b, product(windows.countBlocks(schedule)),
                        schedule.threads,
                        windows.countLoopSteps(windows.nest.axes),
                        [&](Shader &shader, Int number) {
                          Block(windows, schedule, shader, number).emit();
                        });
}

} // namespace mlir::pool::shader
