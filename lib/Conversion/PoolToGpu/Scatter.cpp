// Of duplicates the last must win, whatever the order of the threads:
//
//   for each output: winner = -1
//   for each input: winner[its index] = max(that, the input's offset)
//   for each output: take the winner's element, or zero

#include "Conversion/PoolToGpu/OtherOps.h"

#include "Dialect/IR/Evaluator.h"
#include "Support/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

void emitScatter(IRBuilder &b, ScatterOp op) {
  // As planes, positions in a plane, and channels.
  auto getSizes = [&](Value array) -> Extents {
    Extents sizes = Evaluator(op, &b).getDims(array);
    ArrayRef<Int> all = sizes;
    size_t first = op.getDims().front();
    size_t count = op.getDims().size();
    return {product(all.take_front(first)), product(all.slice(first, count)),
            product(all.drop_front(first + count))};
  };
  Extents inputSizes = getSizes(op.getInput());
  Extents outputSizes = getSizes(op.getOutput());
  Int outputs = product(outputSizes);
  Type i32 = b.getI32Type();
  Value winners = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, i32), outputs.get(b));

  Shader::launchForEach(
      b, outputs, kDefaultThreads, 0, [&](Shader &shader, Int offset) {
        shader.bind(winners).store(createIntSplat(b, i32, -1), offset);
      });
  Shader::launchForEach(
      b, product(inputSizes), kDefaultThreads, 0,
      [&](Shader &shader, Int offset) {
        Values words =
            toWords(b, shader.bind(op.getIndices()).load(offset).front());
        Extents position = delinearize(offset, inputSizes);
        position[1] = {b, fromWords(b, words[0], b.getIndexType())};
        Int high(b, fromWords(b, words[1], b.getIndexType()));
        when(b, (high == 0) & Interval{0, outputSizes[1]}.contains(position[1]),
             [&] {
               memref::AtomicRMWOp::create(
                   b, arith::AtomicRMWKind::maxs, offset.getAs(b, i32),
                   shader.bind(winners).getWords(),
                   linearize(position, outputSizes).get(b));
             });
      });
  Shader::launchForEach(
      b, outputs, kDefaultThreads, 0, [&](Shader &shader, Int offset) {
        Int winner(b, fromWords(b, shader.bind(winners).load(offset),
                                b.getIndexType()));
        Value element = shader.bind(op.getInput()).load(max(winner, 0)).front();
        Value zero =
            arith::ConstantOp::create(b, b.getZeroAttr(element.getType()));
        shader.bind(op.getOutput())
            .store(b.createOrFold<arith::SelectOp>((winner >= 0).get(b),
                                                   element, zero),
                   offset);
      });
}

} // namespace mlir::pool::shader
