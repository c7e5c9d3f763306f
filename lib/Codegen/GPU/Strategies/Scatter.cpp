// Duplicates must give one result, whatever the order of the threads. So the
// inputs only leave integer maxima, and then each output fetches its own.

#include "Codegen/GPU/Strategies/OtherOps.h"

#include "Codegen/Common/Planes.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

/// No device stops a thread in a box of this many inputs.
static constexpr int64_t kShortBox = 1024;

namespace {
struct Scatter {
  Scatter(IRBuilder &b, ScatterOpInterface op)
      : b(b), op(op),
        from(Planes::get(Evaluator(op, &b), op.getInput(), op.getDims())),
        to(Planes::get(Evaluator(op, &b), op.getOutput(), op.getDims())),
        outputs(product(to.getSizes())) {}

  /// Makes `count` maxima, all 0.
  void createMaxima(Int count) {
    maxima = memref::AllocOp::create(
        b, MemRefType::get(ShapedType::kDynamic, b.getI32Type()), count.get(b));
    Shader::launchForEach(b, count, kDefaultThreads, 0,
                          [&](Shader &shader, Int number) {
                            shader.bind(maxima).store(
                                createIntSplat(b, b.getI32Type(), 0), number);
                          });
  }

  void raise(Shader &shader, Int number, Int value) {
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::maxs,
                                value.getAs(b, b.getI32Type()),
                                shader.bind(maxima).getWords(), number.get(b));
  }

  Int readMaximum(Shader &shader, Int number) {
    return {b,
            fromWords(b, shader.bind(maxima).load(number), b.getIndexType())};
  }

  /// Negative where the index does not fit in a word.
  Int readIndex(Shader &shader, Int offset) {
    Values words =
        toWords(b, shader.bind(op.getIndices()).load(offset).front());
    Int low(b, fromWords(b, words[0], b.getIndexType()));
    Int high(b, fromWords(b, words[1], b.getIndexType()));
    return select(high == 0, low, -1);
  }

  /// Runs `body(shader, position in its plane, offset of its output)` for each
  /// input.
  void forEachInput(function_ref<void(Shader &, Int, Int)> body) {
    Shader::launchForEach(
        b, product(from.getSizes()), kDefaultThreads, 0,
        [&](Shader &shader, Int offset) {
          Extents source = delinearize(offset, from.getSizes());
          Int index = readIndex(shader, offset);
          when(b, Interval{0, to.positions}.contains(index), [&] {
            body(shader, source[1], to.getOffset(source[0], index, source[2]));
          });
        });
  }

  IRBuilder &b;
  ScatterOpInterface op;
  Planes from, to;
  Int outputs;
  Value maxima;
};
} // namespace

// for each input: raise its output's winner to its own position
// for each output: take the winner's element, or zero
void emitScatter(IRBuilder &b, ScatterOp op) {
  Scatter scatter(b, op);
  scatter.createMaxima(scatter.outputs);
  scatter.forEachInput([&](Shader &shader, Int position, Int target) {
    scatter.raise(shader, target, position + 1);
  });
  Shader::launchForEach(
      b, scatter.outputs, kDefaultThreads, 0, [&](Shader &shader, Int offset) {
        Extents target = delinearize(offset, scatter.to.getSizes());
        Int winner = scatter.readMaximum(shader, offset) - 1;
        Int source =
            select(winner >= 0,
                   scatter.from.getOffset(target[0], winner, target[2]), 0);
        Value element = shader.bind(op.getInput()).load(source).front();
        Value zero =
            arith::ConstantOp::create(b, b.getZeroAttr(element.getType()));
        shader.bind(op.getOutput())
            .store(b.createOrFold<arith::SelectOp>((winner >= 0).get(b),
                                                   element, zero),
                   offset);
      });
}

// for each input: widen its output's box, on each axis, to its own position
// for each output: add the inputs in the box that have its index, in order
//
// The indices of a pooling make boxes that are no larger than a window.
LogicalResult emitScatterAdd(IRBuilder &b, ScatterAddOp op) {
  Scatter scatter(b, op);
  Evaluator evaluator(op, &b);
  Extents sizes = llvm::map_to_vector<6>(op.getDims(), [&](int64_t dim) {
    return evaluator.getDim(op.getInput(), dim);
  });
  auto axes = static_cast<int64_t>(sizes.size());
  // Each output has two bounds on each axis. The most steps of a thread follow.
  Int bounds = scatter.outputs * 2 * axes;
  if (failed(evaluator.require(
          bounds <= kMaxElements, "gpu-limit",
          "at most {} elements in the gradient of a maximum on a GPU, found {}",
          {kMaxElements / 2 / axes, scatter.outputs})))
    return failure();
  scatter.createMaxima(bounds + 1);
  scatter.forEachInput([&](Shader &shader, Int position, Int target) {
    Extents places = delinearize(position, sizes);
    for (int64_t i : llvm::seq(axes)) {
      scatter.raise(shader, (target * axes + i) * 2, sizes[i] - places[i]);
      scatter.raise(shader, (target * axes + i) * 2 + 1, places[i] + 1);
    }
  });

  bool isShort = Shader::isShort((scatter.from.positions + 1) * 2 * axes);
  Shader::launchForEach(
      b, scatter.outputs, kDefaultThreads, 0, [&](Shader &shader, Int offset) {
        Extents target = delinearize(offset, scatter.to.getSizes());
        SmallVector<Interval, 3> box;
        Int volume = 1;
        for (int64_t i : llvm::seq(axes)) {
          box.push_back(
              {sizes[i] - scatter.readMaximum(shader, (offset * axes + i) * 2),
               scatter.readMaximum(shader, (offset * axes + i) * 2 + 1)});
          volume = volume * max(box.back().size(), 0);
        }
        if (!isShort)
          when(b, volume > kShortBox,
               [&] { scatter.raise(shader, bounds, volume); });

        auto visit = [&](auto &self, int64_t axis, Int position,
                         ValueRange sum) -> Values {
          if (axis < axes)
            return accumulate(
                b, box[axis], 1, sum, [&](Int place, ValueRange sofar) {
                  return self(self, axis + 1, position * sizes[axis] + place,
                              sofar);
                });
          Int source = scatter.from.getOffset(target[0], position, target[2]);
          Value more = arith::AddFOp::create(
              b, sum[0], shader.bind(op.getInput()).load(source).front());
          return {b.createOrFold<arith::SelectOp>(
              (scatter.readIndex(shader, source) == target[1]).get(b), more,
              sum[0])};
        };
        Value zero =
            createFloatSplat(b, getElementTypeOrSelf(op.getInput()), 0);
        shader.bind(op.getOutput()).store(visit(visit, 0, 0, zero), offset);
      });
  if (!isShort)
    Shader::checkLoopSteps(
        b, evaluator.getInt(
               memref::LoadOp::create(b, scatter.maxima, bounds.get(b))
                   .getResult()) *
               2 * axes);
  return success();
}

} // namespace mlir::pool::shader
