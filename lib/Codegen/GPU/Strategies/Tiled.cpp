// The tiled strategy makes a window separable, through workgroup memory:
//
//   for each row of the block, input column and channel: // by all threads
//     shared[row][column][channel] = reduction over all axes but the columns
//   barrier
//   for each output of the block:                        // likewise
//     reduce across `shared`, finish and store

#include "Codegen/GPU/Emit/Windows.h"

namespace mlir::pool::shader {

void emitTiled(const Windows &windows, const Schedule &schedule) {
  IRBuilder &b = windows.b;
  const Nest &nest = windows.nest;
  const Axis &axis = nest.columns();
  Extents sharedSizes = {schedule.rows, axis.getSpan(schedule.columns),
                         schedule.channels};
  Int inputs = product(sharedSizes);
  Int outputs = schedule.rows * schedule.columns * schedule.channels;
  SmallVector<Axis, 4> down(nest.allButColumns());
  chooseUnrolledAxes(down);
  Int loopSteps =
      ceilDiv(inputs, schedule.threads) * (windows.countLoopSteps(down) + 1) +
      ceilDiv(outputs, schedule.threads) * (axis.window + 4) + 2;

  Shader::launch(
      b, product(windows.countBlocks(schedule)), schedule.threads, loopSteps,
      [&](Shader &shader) {
        DeviceArray input = windows.bindInput(shader);
        SharedPartials shared(shader, windows, *inputs.getConstant());
        Position origin = windows.getBlockOrigin(schedule, shader.workgroup);

        forEach(b, {shader.thread, inputs}, schedule.threads, [&](Int number) {
          Extents place = delinearize(number, sharedSizes);
          // What is past the output's end repeats its last row or channel.
          Position position = origin;
          position.end()[-3] =
              min(origin.end()[-3] + place[0], nest.rows().output - 1);
          Tap column{min(origin.back() + place[2], nest.channels - 1)};
          column = column.at(axis, axis.getStart(origin.end()[-2]) + place[1],
                             /*inside=*/false);
          Partials partials = windows.reduceTaps(
              down, position, column, 1, [&](Tap tap) -> Partials {
                return {windows.take(input.load(tap.offset).front(), tap)};
              });
          shared.store(partials.front(), number);
        });
        shader.barrier();

        forEach(b, {shader.thread, outputs}, schedule.threads, [&](Int number) {
          std::pair<Position, Bool> output =
              windows.getInBlock(schedule, origin, number);
          when(b, output.second, [&] {
            Extents place = delinearize(
                number, {schedule.rows, schedule.columns, schedule.channels});
            Partials partials = windows.reduceInLoop(
                {0, axis.window}, 1, axis.window, 1, [&](Int tap) -> Partials {
                  return {shared.load(linearize(
                      {place[0], place[1] * axis.stride + tap * axis.dilation,
                       place[2]},
                      sharedSizes))};
                });
            windows.finish(shader, partials, output.first);
          });
        });
      });
}

} // namespace mlir::pool::shader
