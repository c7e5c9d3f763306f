// One thread does a whole plane in order, so duplicates always meet in the same
// order:
//
//   for each plane, with all the channels that follow it:
//     for each chunk of positions:
//       store zeros up to the chunk's greatest index, so they are in the cache
//       for each vector of positions, or of one position's channels:
//         scatter it, or add its elements one by one
//     store the rest of the zeros

#include "Codegen/CPU/Strategies/OtherOps.h"

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/Common/Planes.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

/// The inputs in a chunk, whose indices stay in the first-level cache.
static constexpr int64_t kChunkElements = 1024;

namespace {
class Scatter {
public:
  Scatter(IRBuilder &b, const CpuTarget &target, ScatterOpInterface op)
      : b(b), target(target),
        from(Planes::get(Evaluator(op, &b), op.getInput(), op.getDims())),
        to(Planes::get(Evaluator(op, &b), op.getOutput(), op.getDims())),
        input(b, target, op.getInput()), indices(b, target, op.getIndices()),
        output(b, target, op.getOutput()),
        element(getElementTypeOrSelf(op.getInput())),
        lanes(target.getLanes(b.getI64Type())), adds(isa<ScatterAddOp>(op)) {}

  void emit() {
    Int bytes = to.positions * to.channels * (output.getElementBits() / 8);
    forEachInParallel(b, to.count, bytes, [&](Int plane) {
      specialize(b, bytes <= target.l2Bytes / 2, [&](bool isCached) {
        if (!isCached)
          return emitInChunks(plane);
        storeZeros(plane, {0, to.positions});
        send(plane, {0, from.positions});
      });
    });
  }

private:
  void emitInChunks(Int plane) {
    Int step = ceilDiv(kChunkElements, max(from.channels, 1));
    Values zeroed = accumulate(
        b, {0, from.positions}, step, Int(0).get(b),
        [&](Int first, ValueRange done) {
          Interval chunk = {first, min(first + step, from.positions)};
          Int begin(b, done[0]);
          Int end = clamp(findGreatestIndex(plane, chunk), begin - 1,
                          to.positions - 1) +
                    1;
          storeZeros(plane, {begin, end});
          send(plane, chunk);
          return Values{end.get(b)};
        });
    storeZeros(plane, {Int(b, zeroed[0]), to.positions});
  }

  Int loadIndices(Int offset, int64_t count, Int active) {
    return {
        b,
        arith::IndexCastOp::create(b, VectorType::get(count, b.getIndexType()),
                                   indices.load(offset, count, {0, active})),
        broadcast};
  }

  Int findGreatestIndex(Int plane, Interval positions) {
    Int begin = from.getOffset(plane, positions.begin);
    Int end = from.getOffset(plane, positions.end);
    int64_t width = 4 * lanes;
    Value none = broadcast(b, createIntSplat(b, b.getI64Type(), -1), width);
    Int wholeEnd = end - (end - begin) % width;
    Values greatest =
        accumulate(b, {begin, wholeEnd}, width,
                   indices.loadOr(wholeEnd, {0, end - wholeEnd}, none),
                   [&](Int offset, ValueRange sofar) -> Values {
                     return {arith::MaxSIOp::create(
                         b, sofar[0], indices.load(offset, width))};
                   });
    return {b, arith::IndexCastOp::create(
                   b, b.getIndexType(),
                   vector::ReductionOp::create(b, vector::CombiningKind::MAXSI,
                                               greatest[0]))};
  }

  void storeZeros(Int plane, Interval positions) {
    int64_t count = target.getLanes(element);
    Value zeros =
        createSplat(b, VectorType::get(count, element), b.getZeroAttr(element));
    Int start = to.getOffset(plane, positions.begin);
    forEachVector(b, {0, positions.size() * to.channels}, count,
                  /*mayOverlap=*/true, [&](Int offset, Int active) {
                    output.store(zeros, start + offset, active);
                  });
  }

  void send(Int plane, Interval positions) {
    int64_t count = adds ? 1 : lanes;
    if (from.channels.is(1)) {
      forEachVector(b, positions, count, /*mayOverlap=*/false,
                    [&](Int position, Int active) {
                      send(plane, from.getOffset(plane, position), active, 0,
                           0);
                    });
      return;
    }
    Int lane = createIndexVector(b, lanes, [](int64_t i) { return i; });
    forEach(b, positions, 1, [&](Int position) {
      forEachVector(b, {0, from.channels}, count, /*mayOverlap=*/false,
                    [&](Int channel, Int active) {
                      send(plane, from.getOffset(plane, position, channel),
                           active, channel, lane);
                    });
    });
  }

  /// Sends the inputs at `offset`, of which lane `i` has the channel `channel +
  /// lane[i]`.
  void send(Int plane, Int offset, Int active, Int channel, Int lane) {
    Interval inPlane = {0, to.positions};
    if (adds) {
      // Lanes may have the same index, and a gather and a scatter are no
      // quicker.
      Int index(b, vector::ExtractOp::create(
                       b, loadIndices(offset, 1, 1).getValue(), 0));
      return when(b, inPlane.contains(index), [&] {
        Int place = to.getOffset(plane, index, channel);
        output.store(arith::AddFOp::create(b, output.load(place, 1),
                                           input.load(offset, 1)),
                     place);
      });
    }
    Int index = loadIndices(offset, lanes, active);
    output.scatter(input.load(offset, lanes, {0, active}),
                   to.getOffset(plane, 0, channel), index * to.channels + lane,
                   getLaneMask(b, {0, active}, lanes) &
                       inPlane.contains(index));
  }

  IRBuilder &b;
  const CpuTarget &target;
  Planes from, to;
  Buffer input, indices, output;
  Type element;
  int64_t lanes;
  bool adds;
};
} // namespace

void emitScatter(ScatterOpInterface op, const CpuTarget &target) {
  IRBuilder b(op.getLoc(), op);
  Scatter(b, target, op).emit();
}

} // namespace mlir::pool
