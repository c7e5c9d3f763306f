// `pool.scatter` and `pool.scatter_add`. One thread does a whole plane in
// order, so inputs with the same index are always applied in the same order:
//
//   for each plane, with all the channels that follow it:
//     for each chunk of positions:
//       store zeros up to the chunk's greatest index, so they are in the cache
//       for each vector of positions, or of one position's channels:
//         scatter it, or add its elements one by one
//     store the rest of the zeros
//
// A plane that fits in the L2 cache is zeroed at once, and is a single chunk.

#include "Codegen/CPU/Strategies/UnscheduledOps.h"

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/Common/Planes.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::cpu {

/// The inputs in a chunk. Their indices are read twice, and so should stay in
/// the L1 cache.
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
  /// Zeroes the output just ahead of the stores, which usually go to rising
  /// indices. The loop carries the number of positions that are zeroed.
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

  /// Loads the first `active` of `count` indices, as a vector of `index`.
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
    // Several registers hide the latency of the maximum.
    constexpr int64_t kRegisters = 4;
    int64_t width = kRegisters * lanes;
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

  /// Writes or adds the inputs at `positions` to the outputs that they index.
  void send(Int plane, Interval positions) {
    int64_t count = adds ? 1 : lanes;
    if (from.channels.is(1)) {
      forEachVector(b, positions, count, /*mayOverlap=*/false,
                    [&](Int position, Int active) {
                      sendVector(plane, from.getOffset(plane, position), active,
                                 /*channel=*/0, /*lane=*/0);
                    });
      return;
    }
    Int lane = createIndexVector(b, lanes, [](int64_t i) { return i; });
    forEach(b, positions, 1, [&](Int position) {
      forEachVector(b, {0, from.channels}, count, /*mayOverlap=*/false,
                    [&](Int channel, Int active) {
                      sendVector(plane,
                                 from.getOffset(plane, position, channel),
                                 active, channel, lane);
                    });
    });
  }

  /// Writes or adds the `active` inputs at `offset`, of which the one in lane
  /// `i` has the channel `channel + lane[i]`. Indices outside the plane are
  /// skipped.
  void sendVector(Int plane, Int offset, Int active, Int channel, Int lane) {
    Interval inPlane = {0, to.positions};
    if (adds) {
      // Sums go one element at a time. Several lanes may have the same index,
      // and a gather and a scatter would be no quicker.
      Int index(b, vector::ExtractOp::create(
                       b, loadIndices(offset, 1, 1).getValue(), 0));
      return when(b, inPlane.contains(index), [&] {
        Int place = to.getOffset(plane, index, channel);
        Value old = output.load(place, 1);
        Value added = input.load(offset, 1);
        output.store(arith::AddFOp::create(b, old, added), place);
      });
    }
    Int index = loadIndices(offset, lanes, active);
    Value values = input.load(offset, lanes, {0, active});
    Int laneOffsets = index * to.channels + lane;
    Bool isActive = getLaneMask(b, {0, active}, lanes);
    Bool isAfterStart = inPlane.begin <= index;
    Bool isInPlane = isAfterStart & (index < inPlane.end);
    output.scatter(values, to.getOffset(plane, 0, channel), laneOffsets,
                   isActive & isInPlane);
  }

  IRBuilder &b;
  const CpuTarget &target;
  /// The shapes of the input and of the output.
  Planes from, to;
  Buffer input, indices, output;
  Type element;
  /// The indices that fit in a register.
  int64_t lanes;
  /// Whether the op is a `pool.scatter_add`.
  bool adds;
};
} // namespace

void emitScatterOp(IRBuilder &b, const CpuTarget &target,
                   ScatterOpInterface op) {
  Scatter(b, target, op).emit();
}

} // namespace mlir::pool::cpu
