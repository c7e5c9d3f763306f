// `pool.spread`, the transpose of an average along one axis, as a gather. Each
// output has one thread, so the order of its sum is fixed:
//
//   for each output:                                        // over all threads
//     for each window that has a tap at this output:
//       sum += the window's input / the window's divisor
//     store the sum

#include "Codegen/GPU/Strategies/UnscheduledOps.h"

#include "Codegen/Common/Planes.h"
#include "Codegen/Common/Shares.h"
#include "Codegen/GPU/Emit/Indexing.h"
#include "Codegen/GPU/Emit/Limits.h"
#include "Codegen/GPU/Emit/Shader.h"

namespace mlir::pool::shader {

/// A bound on the number of windows or bins that cover one position of `axis`.
static Int countWindowsAround(const AxisGeometry &axis) {
  if (axis.bins)
    return ceilDiv(axis.output, axis.input) + 1;
  return min(ceilDiv(axis.getExtent(), axis.stride), axis.output);
}

LogicalResult emitSpread(IRBuilder &b, SpreadOp op) {
  Evaluator evaluator(op, &b);
  if (failed(checkWindowLimits(evaluator, op.getAxis(evaluator))))
    return failure();
  Shares shares(b, op);
  Planes from = Planes::get(evaluator, op.getInput(), op.getDim());
  Planes to = Planes::get(evaluator, op.getOutput(), op.getDim());
  // The loop may take one more step to end.
  Int loopSteps = countWindowsAround(shares.axis) + 1;
  Shader::launchForEach(
      b, product(to.getSizes()), kDefaultThreads, loopSteps,
      [&](Shader &shader, Int offset) {
        Extents target = delinearize(offset, to.getSizes());
        Int plane = target[0], position = target[1], channel = target[2];
        Value sum = shares.sum(position, [&](Int window) {
          DeviceArray input = shader.bind(op.getInput());
          return input.load(from.getOffset(plane, window, channel)).front();
        });
        shader.bind(op.getOutput()).store(sum, offset);
      });
  return success();
}

} // namespace mlir::pool::shader
