// Each output adds up the shares of its windows, so no two threads meet:
//
//   for each plane and output position:
//     for each vector of channels:
//       for each window around the position: add its share
//
// With one channel and a short stride, vectors lie along the positions:
//
//   for each plane and each `stride` vectors of outputs:
//     for each phase below the stride:
//       for each window around the phase: add the shares of a vector of windows
//     interleave the phases

#include "Codegen/CPU/Strategies/OtherOps.h"

#include "Codegen/CPU/Emit/Buffer.h"
#include "Codegen/Common/Nest.h"
#include "Codegen/Common/Planes.h"
#include "Codegen/Common/Shares.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Loops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pool {

static constexpr int64_t kMaxPhases = 4;
/// The outputs of a plane that are done together.
static constexpr int64_t kBlockElements = 4096;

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
    int64_t width =
        known <= lanes
            ? std::max<int64_t>(known, 1)
            : std::min<int64_t>(llvm::bit_floor<uint64_t>(known), 4 * lanes);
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

  /// The outputs at `(first + lane) * stride + phase`.
  Value sumPhase(Int plane, Int first, int64_t phase) {
    const AxisGeometry &axis = shares.axis;
    if (axis.bins)
      return broadcast(b,
                       shares.sum(phase,
                                  [&](Int) -> Value {
                                    return vector::ExtractOp::create(
                                        b, input.load(plane, 1), 0);
                                  }),
                       lanes);
    // These count from `first`, so a short loop has constant bounds.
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

  Value interleave(ArrayRef<Value> phases) {
    auto count = static_cast<int64_t>(phases.size());
    Value all = createFloatSplat(
        b, VectorType::get(count * lanes, output.getElementType()), 0);
    for (int64_t i : llvm::seq(count))
      all =
          vector::InsertStridedSliceOp::create(b, phases[i], all, i * lanes, 1);
    auto mask = llvm::map_to_vector(llvm::seq(count * lanes), [&](int64_t i) {
      return i % count * lanes + i / count;
    });
    return vector::ShuffleOp::create(b, all, all, mask);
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
                      output.store(interleave(phases),
                                   plane * to.positions + place, active);
                    });
    });
  }

  IRBuilder &b;
  Shares shares;
  Planes from, to;
  Buffer input, output;
  int64_t lanes;
  /// Either one weight, or one for each window.
  Value commonWeight;
  std::optional<Buffer> weights;
};
} // namespace

void emitSpread(SpreadOp op, const CpuTarget &target) {
  IRBuilder b(op.getLoc(), op);
  Spread(b, target, op).emit();
}

} // namespace mlir::pool
