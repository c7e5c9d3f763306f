// Interprets the ops that build a tensor, such as `tensor.pad` and
// `tensor.concat`. Frame.h defines *step* and *frame*.

#include "Reference/Interpreter/Ops/Slices.h"
#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool::interpreter {

static void runEmpty(Frame &frame, tensor::EmptyOp op) {
  frame.defineUnset(op, frame.getSizes(op.getType(), op.getDynamicSizes()));
}

static void runAllocTensor(Frame &frame, bufferization::AllocTensorOp op) {
  if (op.getCopy())
    return frame.define(op, frame.getView(op.getCopy()));
  frame.defineUnset(op, frame.getSizes(op.getType(), op.getDynamicSizes()));
}

static void runSplat(Frame &frame, tensor::SplatOp op) {
  FailureOr<View> result =
      frame.defineNew(op, frame.getSizes(op.getType(), op.getDynamicSizes()));
  if (succeeded(result))
    result->fill(frame[op.getInput()].scalar);
}

static void runFromElements(Frame &frame, tensor::FromElementsOp op) {
  FailureOr<View> result = frame.defineNew(op, op.getType().getShape());
  if (succeeded(result))
    for (auto [i, element] : llvm::enumerate(op.getElements()))
      result->buffer->store(static_cast<int64_t>(i), frame[element].scalar);
}

/// Sets an element of `result` to what `body` yields for its position.
static LogicalResult generateElement(Frame &frame, const BlockCode &body,
                                     const View &result,
                                     ArrayRef<int64_t> position) {
  for (auto [argument, index] : llvm::zip_equal(body.arguments, position))
    frame[argument].scalar = Scalar::index(index);
  if (failed(frame.run(body)))
    return failure();
  result.store(position, frame[body.yielded[0]].scalar);
  return success();
}

static void runGenerate(Frame &frame, tensor::GenerateOp op) {
  FailureOr<View> result =
      frame.defineNew(op, frame.getSizes(op.getType(), op.getDynamicExtents()));
  if (failed(result))
    return;
  const BlockCode &body = frame.getCode(op.getBody().front());
  for (ArrayRef<int64_t> position : Positions(result->sizes))
    if (failed(generateElement(frame, body, *result, position)))
      return;
}

static void runPad(Frame &frame, tensor::PadOp op) {
  const View &source = frame.getView(op.getSource());
  Indices low = frame.getIndices(op.getMixedLowPad());
  Indices high = frame.getIndices(op.getMixedHighPad());
  Indices sizes = source.sizes;
  for (auto [size, before, after] : llvm::zip_equal(sizes, low, high))
    if (before < 0 || after < 0 || llvm::AddOverflow(size, before, size) ||
        llvm::AddOverflow(size, after, size))
      return frame.fail(op, "a pad is negative, or too large");
  FailureOr<View> result = frame.defineNew(op, sizes);
  if (failed(result) || frame.skipsElements)
    return;

  const BlockCode &body = frame.getCode(op.getRegion().front());
  Indices inSource(sizes.size());
  for (ArrayRef<int64_t> position : Positions(sizes)) {
    for (size_t dim : llvm::seq(sizes.size()))
      inSource[dim] = position[dim] - low[dim];
    if (source.contains(inSource))
      result->store(position, source.load(inSource));
    else if (failed(generateElement(frame, body, *result, position)))
      return;
  }
}

static void runConcat(Frame &frame, tensor::ConcatOp op) {
  size_t dim = op.getDim();
  Indices sizes = frame.getView(op.getInputs()[0]).sizes;
  sizes[dim] = ShapedType::kDynamic;
  int64_t total = 0;
  for (Value input : op.getInputs()) {
    if (failed(frame.checkSizes(op, frame.getView(input).sizes, sizes)))
      return;
    total += frame.getView(input).sizes[dim];
  }
  sizes[dim] = total;
  FailureOr<View> result = frame.defineNew(op, sizes);
  if (failed(result))
    return;
  Indices origin(sizes.size(), 0);
  for (Value input : op.getInputs()) {
    const View &part = frame.getView(input);
    result->slice(origin, part.sizes).copyFrom(part);
    origin[dim] += part.sizes[dim];
  }
}

static void runInsertSlice(Frame &frame, tensor::InsertSliceOp op) {
  frame.define(op, frame.getView(op.getDest()));
  if (!frame.getError())
    insertSlice(frame, op, frame.getView(op.getSource()), frame.getView(op));
}

static void runToTensor(Frame &frame, bufferization::ToTensorOp op) {
  frame.define(op, frame.getView(op.getBuffer()));
}

static void runMaterialize(Frame &frame,
                           bufferization::MaterializeInDestinationOp op) {
  const View &source = frame.getView(op.getSource());
  const View &destination = frame.getView(op.getDest());
  if (failed(frame.checkSizes(op, source.sizes, destination.sizes)))
    return;
  if (op.getResult())
    frame.define(op.getResult(), source);
  else
    destination.copyFrom(source);
}

Step translateTensorOp(Translator &translator, Operation *op) {
  return dispatch(op, runEmpty, runAllocTensor, runSplat, runFromElements,
                  runGenerate, runPad, runConcat, runInsertSlice, runToTensor,
                  runMaterialize);
}

} // namespace mlir::pool::interpreter
