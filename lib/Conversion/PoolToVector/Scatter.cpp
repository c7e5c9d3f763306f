// One thread does a whole plane in order, so the last of duplicates always
// wins:
//
//   for each plane, with all the channels that follow it:
//     store zeros
//     for each vector of positions, or of one position's channels:
//       scatter it

#include "Conversion/PoolToVector/Scatter.h"

#include "Conversion/PoolToVector/Buffer.h"
#include "Dialect/IR/Evaluator.h"
#include "Support/Lanes.h"
#include "Support/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

void emitScatter(ScatterOp op, const CpuTarget &target) {
  IRBuilder b(op.getLoc(), op);
  Evaluator evaluator(op, &b);
  Extents inputSizes = evaluator.getDims(op.getInput());
  Extents outputSizes = evaluator.getDims(op.getOutput());
  size_t first = op.getDims().front();
  size_t count = op.getDims().size();
  Int planes = product(ArrayRef(inputSizes).take_front(first));
  Int channels = product(ArrayRef(inputSizes).drop_front(first + count));
  Int inputPlane = product(ArrayRef(inputSizes).slice(first, count));
  Int outputPlane = product(ArrayRef(outputSizes).slice(first, count));

  Buffer input(b, target, op.getInput());
  Buffer indices(b, target, op.getIndices());
  Buffer output(b, target, op.getOutput());
  Type element = getElementTypeOrSelf(op.getInput());
  int64_t lanes = target.getLanes(b.getI64Type());
  int64_t zeroLanes = target.getLanes(element);
  Int outputSize = outputPlane * channels;
  Int bytes = outputSize * (element.getIntOrFloatBitWidth() / 8);

  forEachInParallel(b, planes, bytes, [&](Int plane) {
    Value zeros = createSplat(b, VectorType::get(zeroLanes, element),
                              b.getZeroAttr(element));
    forEachVector(b, {0, outputSize}, zeroLanes, /*mayOverlap=*/true,
                  [&](Int offset, Int active) {
                    output.store(zeros, plane * outputSize + offset, active);
                  });

    auto scatter = [&](Int offset, Int active, Int channel) {
      offset = plane * inputPlane * channels + offset;
      Int index(b, arith::IndexCastOp::create(
                       b, VectorType::get(lanes, b.getIndexType()),
                       indices.load(offset, lanes, {0, active})));
      output.scatter(input.load(offset, lanes, {0, active}), plane * outputSize,
                     index * channels + channel,
                     getLaneMask(b, {0, active}, lanes) &
                         Interval{0, outputPlane}.contains(index));
    };
    if (channels.is(1)) {
      forEachVector(
          b, {0, inputPlane}, lanes, /*mayOverlap=*/false,
          [&](Int position, Int active) { scatter(position, active, 0); });
      return;
    }
    Int lane = Int::vector(b, lanes, [](int64_t i) { return i; });
    forEach(b, {0, inputPlane}, 1, [&](Int position) {
      forEachVector(b, {0, channels}, lanes, /*mayOverlap=*/false,
                    [&](Int channel, Int active) {
                      scatter(position * channels + channel, active,
                              channel + lane);
                    });
    });
  });
}

} // namespace mlir::pool
