#include "Reference/Interpreter/ReferenceCalls.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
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

  /// Returns element `i` of the integer operand `operand`, or `absent` if that
  /// is an optional operand which the op does not have.
  int64_t get(Value operand, int64_t i = 0, int64_t absent = 0) const {
    return operand ? getArray(operand).getInteger(i).getExtValue() : absent;
  }

  reference::Layout getLayout(const Array &array) {
    // An op's first `!pool.shape` operand, its kernel or its size, has one
    // extent for each spatial axis.
    auto shape = llvm::find_if(op->getOperandTypes(), llvm::IsaPred<ShapeType>);
    return reference::Layout::get(
        array.shape, cast<ShapeType>(*shape).getSize(), op.getChannelsFirst());
  }
};
} // namespace

/// Returns the windows of an op over `input`. If the op has no kernel, as the
/// `*_to_size` ops do not, `bins(axis)` gives the number of bins on each
/// spatial axis.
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

TapTest readTapTest(FrontOpInterface op, ArrayRef<Array> operands,
                    const Array &result) {
  auto gradient = dyn_cast<MaxPoolGradOp>(*op);
  if (!gradient || gradient.getWindow().empty())
    return nullptr;
  Operands values{op, operands};
  SmallVector<Value> window = gradient.getWindow();
  window.resize(4);
  SmallVector<int64_t, 3> sizes = values.getLayout(result).spatial;
  SmallVector<reference::Axis, 3> axes;
  for (int64_t i : llvm::seq<int64_t>(sizes.size()))
    axes.push_back(reference::slide(
        sizes[i], {values.get(window[0], i), values.get(window[1], i),
                   values.get(window[3], i, 1), values.get(window[2], 2 * i),
                   values.get(window[2], 2 * i + 1), /*ceilMode=*/true}));
  size_t first = result.shape.size() - sizes.size() - !op.getChannelsFirst();
  return [=](ArrayRef<int64_t> position, int64_t index) {
    for (size_t i : llvm::reverse(llvm::seq(sizes.size()))) {
      reference::Window taps = axes[i].getWindow(position[first + i]);
      int64_t place = index % sizes[i];
      if (place < taps.begin || place >= taps.end ||
          (place - taps.begin) % taps.step != 0)
        return false;
      index /= sizes[i];
    }
    return index == 0;
  };
}

/// A copy of `indices` with -1 for each that is no tap of its window.
static std::vector<int64_t> keepTaps(const Array &indices,
                                     const TapTest &isTap) {
  std::vector<int64_t> kept(indices.getSize());
  SmallVector<int64_t> strides = computeSuffixProduct(indices.shape);
  for (int64_t i : llvm::seq(indices.getSize())) {
    int64_t index = indices.getInteger(i).getExtValue();
    kept[i] = isTap(delinearize(i, strides), index) ? index : -1;
  }
  return kept;
}

static llvm::Error interpretIndexed(Operands operands, const Array &result) {
  const Array &input = operands.arrays[0];
  Array indices = operands.arrays[1];
  std::vector<int64_t> taps;
  if (TapTest isTap = readTapTest(operands.op, operands.arrays, result)) {
    taps = keepTaps(indices, isTap);
    indices.element = IntegerType::get(operands.op.getContext(), 64);
    indices.data = reinterpret_cast<char *>(taps.data());
  }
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

static bool isGradientOfWindows(Operation *op) {
  return isa<AvgPoolGradOp, AvgPoolToSizeGradOp, LpPoolGradOp>(op);
}

reference::Pooling readPooling(FrontOpInterface op, ArrayRef<Array> operands,
                               const Array &result) {
  Operands values{op, operands};
  if (!isGradientOfWindows(op))
    return getPooling(values, operands[0], [&](int64_t axis) {
      return values.get(op->getOperand(1), axis);
    });
  reference::Layout layout = values.getLayout(operands[0]);
  auto lp = dyn_cast<LpPoolGradOp>(*op);
  return getPooling(values, lp ? values.getArray(lp.getPoint()) : result,
                    [&](int64_t axis) { return layout.spatial[axis]; });
}

reference::Average readAverage(FrontOpInterface op, ArrayRef<Array> operands) {
  Operands values{op, operands};
  reference::Average average;
  TypeSwitch<Operation *>(op).Case<AvgPoolOp, AvgPoolGradOp>([&](auto typed) {
    average.countIncludePad = typed.getCountIncludePad();
    average.divisor = typed.getDivisor();
  });
  if (isa<SumPoolOp>(op))
    average.divisor = 1;
  TypeSwitch<Operation *>(op).Case<AvgPoolOp, AvgPoolToSizeOp, SumPoolOp>(
      [&](auto typed) {
        average.inputZeroPoint = values.get(typed.getInputZp());
        average.outputZeroPoint = values.get(typed.getOutputZp());
      });
  return average;
}

llvm::Error interpret(FrontOpInterface op, ArrayRef<Array> operands,
                      ArrayRef<Array> results) {
  Operands values{op, operands};
  const Array &input = operands[0];
  const Array &output = results[0];
  if (isa<IndexedOpInterface>(*op))
    return interpretIndexed(values, output);

  reference::Pooling pooling = readPooling(op, operands, output);
  if (llvm::Error error = checkWindowCounts(
          pooling, values.getLayout(isGradientOfWindows(op) ? input : output)))
    return error;

  TypeSwitch<Operation *>(op)
      .Case<MaxPoolOp, MaxPoolToSizeOp, MinPoolOp>([&](auto typed) {
        reference::extremumPool(
            pooling, {isa<MinPoolOp>(op), typed.getIgnoreNan()}, output,
            results.size() > 1 ? &results[1] : nullptr);
      })
      .Case([&](SumPoolOp) {
        reference::sumPool(pooling, readAverage(op, operands), output);
      })
      .Case<AvgPoolOp, AvgPoolToSizeOp>([&](auto) {
        reference::avgPool(pooling, readAverage(op, operands), output);
      })
      .Case([&](LpPoolOp lp) {
        reference::lpPool(pooling, lp.getP().convertToDouble(), output);
      })
      .Case<AvgPoolGradOp, AvgPoolToSizeGradOp>([&](auto) {
        reference::avgPoolGrad(pooling, readAverage(op, operands), input,
                               output);
      })
      .Case([&](LpPoolGradOp lp) {
        reference::lpPoolGrad(pooling, lp.getP().convertToDouble(), input,
                              output);
      });
  return llvm::Error::success();
}

} // namespace mlir::pool
