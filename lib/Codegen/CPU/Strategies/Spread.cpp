// `pool.spread`, the gradient of an average along one axis. Each input belongs
// to one window, and its share is that input divided by the window's divisor.
// Each output gathers the shares of the windows that contain it, so no two
// threads write to one output:
//
//   for each plane and output position:
//     for each vector of channels:
//       for each window around the position: add its share
//
// With one channel and a short stride, vectors lie along the positions. The
// outputs of one phase, whose positions are equal modulo the stride, read
// neighbouring windows:
//
//   for each plane and each `stride` vectors of outputs:
//     for each phase below the stride:
//       for each window around the phase: add the shares of a vector of windows
//     interleave the phases

#include "Codegen/CPU/Strategies/UnscheduledOps.h"

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/Common/Nest.h"
#include "Codegen/Common/Planes.h"
#include "Codegen/Common/Shares.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool::cpu {

/// The longest stride for vectors along the positions. Each phase adds code,
/// and a register to the interleaving shuffle.
static constexpr int64_t kMaxPhases = 4;
/// The outputs in one item of the parallel loop, so that threads can share a
/// large plane.
static constexpr int64_t kBlockElements = 4096;
/// The most registers in a vector of channels.
static constexpr int64_t kMaxSpreadRegisters = 4;

namespace {
class Spread {
public:
  Spread(IRBuilder &b, const CpuTarget &target, SpreadOp op)
      : b(b), shares(b, op),
        from(Planes::get(Evaluator(op, &b), op.getInput(), op.getDim())),
        to(Planes::get(Evaluator(op, &b), op.getOutput(), op.getDim())),
        input(b, target, op.getInput()), output(b, target, op.getOutput()),
        lanes(target.getLanes(shares.sumType)) {
    if (shares.areEqual()) {
      commonWeight = shares.getWeight(0);
      return;
    }
    // The windows at the borders have other divisors, so tabulate all weights.
    weights.emplace(b, target,
                    memref::AllocOp::create(
                        b,
                        MemRefType::get(ShapedType::kDynamic, shares.sumType),
                        from.positions.get(b)));
    forEach(b, {0, from.positions}, 1, [&](Int window) {
      weights->store(broadcast(b, shares.getWeight(window), 1), window);
    });
  }

  void emit() {
    const AxisGeometry &axis = shares.axis;
    bool hasPhases =
        axis.bins ? axis.output.is(1) : (axis.stride <= kMaxPhases).isTrue();
    specialize(b, to.channels == 1, [&](bool hasOneChannel) {
      if (hasOneChannel && hasPhases)
        return emitAlongPositions();
      emitAlongChannels(hasOneChannel ? 1 : to.channels);
    });
  }

private:
  void emitAlongChannels(Int channels) {
    int64_t known = channels.constantOr(lanes);
    int64_t width = known <= lanes
                        ? std::max<int64_t>(known, 1)
                        : std::min<int64_t>(llvm::bit_floor<uint64_t>(known),
                                            kMaxSpreadRegisters * lanes);
    Int block =
        clamp(kBlockElements / max(channels, 1), 1, max(to.positions, 1));
    Int blocks = ceilDiv(to.positions, block);
    Int bytes = block * channels * (output.getElementBits() / 8);
    forEachInParallel(b, to.count * blocks, bytes, [&](Int item) {
      Int plane = item / max(blocks, 1);
      Int first = item % max(blocks, 1) * block;
      forEach(b, {first, min(first + block, to.positions)}, 1, [&](Int place) {
        Interval windows = shares.getWindows(place);
        forEachVector(
            b, {0, channels}, width, /*mayOverlap=*/true,
            [&](Int channel, Int active) {
              auto load = [&](Int window) {
                return input.load(from.getOffset(plane, window, channel), width,
                                  {0, active});
              };
              auto weigh = [&](Int window) -> Value {
                return commonWeight ? commonWeight
                                    : vector::ExtractOp::create(
                                          b, weights->load(window, 1), 0);
              };
              output.store(shares.sum(windows, place, width, load, weigh),
                           to.getOffset(plane, place, channel), active);
            });
      });
    });
  }

  /// Computes the vector of the outputs at `(first + lane) * stride + phase`.
  Value sumPhase(Int plane, Int first, int64_t phase) {
    const AxisGeometry &axis = shares.axis;
    // There is a single bin here, so all outputs get the same share.
    if (axis.bins)
      return broadcast(b,
                       shares.sum(phase,
                                  [&](Int) -> Value {
                                    return vector::ExtractOp::create(
                                        b, input.load(plane, 1), 0);
                                  }),
                       lanes);
    // These windows are counted from `first`, so their range is constant, and
    // LLVM can unroll a short loop. A long range is cut to the windows that
    // exist.
    Interval windows = axis.getWindowsAround(phase);
    if (!(windows.size() <= kMaxUnrolledTaps).isTrue())
      windows = {max(windows.begin, 1 - lanes - first),
                 min(windows.end, from.positions - first)};
    auto loadFrom = [&](const Buffer &buffer, Type element, Int start,
                        Int window) {
      window = first + window;
      return buffer.loadOr(
          start + window, {0 - window, from.positions - window},
          createFloatSplat(b, VectorType::get(lanes, element), 0));
    };
    return shares.sum(
        windows, phase, lanes,
        [&](Int window) {
          return loadFrom(input, input.getElementType(), plane * from.positions,
                          window);
        },
        [&](Int window) {
          return commonWeight ? commonWeight
                              : loadFrom(*weights, shares.sumType, 0, window);
        });
  }

  void emitAlongPositions() {
    int64_t stride = shares.axis.stride.constantOr(1);
    Int bytes = to.positions * (output.getElementBits() / 8);
    forEachInParallel(b, to.count, bytes, [&](Int plane) {
      forEachVector(b, {0, to.positions}, stride * lanes,
                    /*mayOverlap=*/stride == 1, [&](Int place, Int active) {
                      auto phases = llvm::map_to_vector(
                          llvm::seq(stride), [&](int64_t phase) {
                            return sumPhase(plane, place / stride, phase);
                          });
                      output.store(interleaveLanes(b, phases, /*run=*/1),
                                   plane * to.positions + place, active);
                    });
    });
  }

  IRBuilder &b;
  Shares shares;
  Planes from, to;
  Buffer input, output;
  int64_t lanes;
  /// The reciprocal of the divisor, if all windows have the same one.
  Value commonWeight;
  /// The reciprocal of each window's divisor, if `commonWeight` is null.
  std::optional<Buffer> weights;
};
} // namespace

void emitSpreadOp(IRBuilder &b, const CpuTarget &target, SpreadOp op) {
  Spread(b, target, op).emit();
}

} // namespace mlir::pool::cpu
