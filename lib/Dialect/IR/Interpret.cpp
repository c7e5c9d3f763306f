#include "Dialect/IR/Interpret.h"

#include "Reference/Reference.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using reference::Array;

namespace {
/// Reads the run-time values of an op's operands.
struct Operands {
  FrontOpInterface op;
  ArrayRef<Array> arrays;

  /// Element `i` of `operand`, or `absent` if the op lacks that operand.
  int64_t get(Value operand, int64_t i = 0, int64_t absent = 0) const {
    if (!operand)
      return absent;
    auto position =
        llvm::find(op->getOperands(), operand) - op->operand_begin();
    return arrays[position].getInteger(i).getExtValue();
  }
};
} // namespace

static reference::Layout getLayout(Operands operands, const Array &shape) {
  return reference::Layout::get(operands.arrays[0].shape, shape.getSize(),
                                operands.op.getChannelsFirst());
}

static reference::Pooling getPooling(Operands operands) {
  // The second operand is the kernel, or the output's size.
  reference::Pooling pooling{
      operands.arrays[0], getLayout(operands, operands.arrays[1]), {}};
  auto op = dyn_cast<WindowOpInterface>(*operands.op);
  int64_t i = 0;
  for (int64_t size : pooling.layout.spatial) {
    int64_t extent = operands.get(operands.op->getOperand(1), i);
    pooling.axes.push_back(
        !op ? reference::cutIntoBins(size, extent)
            : reference::slide(size, {extent, operands.get(op.getStride(), i),
                                      operands.get(op.getDilation(), i, 1),
                                      operands.get(op.getPad(), 2 * i),
                                      operands.get(op.getPad(), 2 * i + 1),
                                      op.getCeilMode()}));
    ++i;
  }
  return pooling;
}

static llvm::Error interpretUnpool(Operands operands, const Array &output) {
  const Array &size = operands.arrays[2];
  int64_t planeSize = 1;
  for (int64_t i : llvm::seq(size.getSize()))
    planeSize *= size.getInteger(i).getExtValue();
  if (std::optional<int64_t> bad =
          reference::maxUnpool(operands.arrays[0], operands.arrays[1],
                               getLayout(operands, size), planeSize, output))
    return llvm::createStringError(
        llvm::formatv("pool.max_unpool: [index-range] expected indices from -1 "
                      "to {0}, found {1}",
                      planeSize - 1, *bad));
  return llvm::Error::success();
}

llvm::Error interpret(FrontOpInterface op, ArrayRef<Array> operands,
                      ArrayRef<Array> results) {
  Operands values{op, operands};
  const Array &output = results[0];
  if (isa<MaxUnpoolOp>(op))
    return interpretUnpool(values, output);

  reference::Pooling pooling = getPooling(values);
  auto sizes = reference::Layout::get(output.shape, pooling.axes.size(),
                                      op.getChannelsFirst());
  for (auto [axis, size] : llvm::zip_equal(pooling.axes, sizes.spatial))
    if (axis.size() != static_cast<size_t>(size))
      return llvm::createStringError(
          llvm::formatv("the reference has {0} windows on an axis for which "
                        "the compiler has {1}",
                        axis.size(), size));

  TypeSwitch<Operation *>(op)
      .Case<MaxPoolOp, MaxPoolToSizeOp>([&](auto max) {
        reference::maxPool(pooling, max.getIgnoreNan(), output,
                           results.size() > 1 ? &results[1] : nullptr);
      })
      .Case<AvgPoolOp, AvgPoolToSizeOp>([&](auto avg) {
        reference::Average average{false, std::nullopt,
                                   values.get(avg.getInputZp()),
                                   values.get(avg.getOutputZp())};
        if (auto windowed = dyn_cast<AvgPoolOp>(*avg)) {
          average.countIncludePad = windowed.getCountIncludePad();
          average.divisor = windowed.getDivisor();
        }
        reference::avgPool(pooling, average, output);
      })
      .Case([&](LpPoolOp lp) {
        reference::lpPool(pooling, lp.getP().convertToDouble(), output);
      });
  return llvm::Error::success();
}

} // namespace mlir::pool
