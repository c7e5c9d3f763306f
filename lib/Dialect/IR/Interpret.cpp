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

  const Array &getArray(Value operand) const {
    return arrays[llvm::find(op->getOperands(), operand) - op->operand_begin()];
  }

  /// Element `i` of `operand`, or `absent` if the op lacks that operand.
  int64_t get(Value operand, int64_t i = 0, int64_t absent = 0) const {
    return operand ? getArray(operand).getInteger(i).getExtValue() : absent;
  }

  reference::Layout getLayout(const Array &array) {
    // The first shape has an extent for each spatial axis.
    auto shape = llvm::find_if(op->getOperandTypes(), llvm::IsaPred<ShapeType>);
    return reference::Layout::get(
        array.shape, cast<ShapeType>(*shape).getSize(), op.getChannelsFirst());
  }
};
} // namespace

/// `bins` has the number of bins on an axis, for an op that has no window.
static reference::Pooling getPooling(Operands operands, const Array &input,
                                     function_ref<int64_t(int64_t)> bins) {
  reference::Pooling pooling{input, operands.getLayout(input), {}};
  auto op = dyn_cast<WindowOpInterface>(*operands.op);
  int64_t i = 0;
  for (int64_t size : pooling.layout.spatial) {
    pooling.axes.push_back(
        !op ? reference::cutIntoBins(size, bins(i))
            : reference::slide(size, {operands.get(op.getKernel(), i),
                                      operands.get(op.getStride(), i),
                                      operands.get(op.getDilation(), i, 1),
                                      operands.get(op.getPad(), 2 * i),
                                      operands.get(op.getPad(), 2 * i + 1),
                                      op.getCeilMode()}));
    ++i;
  }
  return pooling;
}

static llvm::Error checkWindowCounts(const reference::Pooling &pooling,
                                     const reference::Layout &output) {
  for (auto [axis, size] : llvm::zip_equal(pooling.axes, output.spatial))
    if (axis.size != size)
      return llvm::createStringError(
          llvm::formatv("the reference has {0} windows on an axis for which "
                        "the compiler has {1}",
                        axis.size, size));
  return llvm::Error::success();
}

static llvm::Error interpretIndexed(Operands operands, const Array &result) {
  const Array &input = operands.arrays[0];
  const Array &indices = operands.arrays[1];
  bool gathers = isa<MaxUnpoolGradOp>(operands.op);
  int64_t planeSize = ShapedType::getNumElements(
      operands.getLayout(gathers ? input : result).spatial);
  for (int64_t i : llvm::seq(indices.getSize()))
    if (int64_t index = indices.getInteger(i).getExtValue();
        index < -1 || index >= planeSize)
      return llvm::createStringError(llvm::formatv(
          "{0}: [index-range] expected indices from -1 to {1}, found {2}",
          operands.op->getName(), planeSize - 1, index));

  reference::Indexing indexing{indices, operands.getLayout(indices), planeSize};
  if (gathers)
    reference::maxUnpoolGrad(indexing, input, result);
  else if (isa<MaxPoolGradOp>(operands.op))
    reference::maxPoolGrad(indexing, input, result);
  else
    reference::maxUnpool(indexing, input, result);
  return llvm::Error::success();
}

static llvm::Error interpretGradient(Operands operands, const Array &result) {
  const Array &gradient = operands.arrays[0];
  reference::Layout layout = operands.getLayout(gradient);
  auto lp = dyn_cast<LpPoolGradOp>(*operands.op);
  reference::Pooling pooling =
      getPooling(operands, lp ? operands.getArray(lp.getPoint()) : result,
                 [&](int64_t axis) { return layout.spatial[axis]; });
  if (llvm::Error error = checkWindowCounts(pooling, layout))
    return error;
  if (lp)
    reference::lpPoolGrad(pooling, lp.getP().convertToDouble(), gradient,
                          result);
  else if (auto average = dyn_cast<AvgPoolGradOp>(*operands.op))
    reference::avgPoolGrad(pooling,
                           {average.getCountIncludePad(), average.getDivisor()},
                           gradient, result);
  else
    reference::avgPoolGrad(pooling, {}, gradient, result);
  return llvm::Error::success();
}

llvm::Error interpret(FrontOpInterface op, ArrayRef<Array> operands,
                      ArrayRef<Array> results) {
  Operands values{op, operands};
  const Array &output = results[0];
  if (isa<IndexedOpInterface>(*op))
    return interpretIndexed(values, output);
  if (isa<AvgPoolGradOp, AvgPoolToSizeGradOp, LpPoolGradOp>(op))
    return interpretGradient(values, output);

  reference::Pooling pooling =
      getPooling(values, operands[0], [&](int64_t axis) {
        return values.get(op->getOperand(1), axis);
      });
  if (llvm::Error error = checkWindowCounts(pooling, values.getLayout(output)))
    return error;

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
