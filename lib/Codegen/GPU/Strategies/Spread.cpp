// Each thread adds up the shares of its windows for one output.

#include "Codegen/GPU/Strategies/OtherOps.h"

#include "Codegen/Common/Planes.h"
#include "Codegen/Common/Shares.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

void emitSpread(IRBuilder &b, SpreadOp op) {
  Shares shares(b, op);
  const AxisGeometry &axis = shares.axis;
  Planes from = Planes::get(Evaluator(op, &b), op.getInput(), op.getDim());
  Planes to = Planes::get(Evaluator(op, &b), op.getOutput(), op.getDim());
  Int windows = axis.bins
                    ? ceilDiv(axis.output, axis.input) + 1
                    : min(ceilDiv(axis.getExtent(), axis.stride), axis.output);
  Shader::launchForEach(
      b, product(to.getSizes()), kDefaultThreads, windows + 1,
      [&](Shader &shader, Int offset) {
        Extents target = delinearize(offset, to.getSizes());
        Value sum = shares.sum(target[1], [&](Int window) {
          return shader.bind(op.getInput())
              .load(from.getOffset(target[0], window, target[2]))
              .front();
        });
        shader.bind(op.getOutput()).store(sum, offset);
      });
}

} // namespace mlir::pool::shader
