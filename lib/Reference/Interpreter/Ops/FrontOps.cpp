// Interprets the ops on `!pool.shape`, and the front ops and spectral ops,
// which run as the loops in Reference/Reference.h and Reference/Spectral.h.
// Their operands are valid here, because `Program::load` puts `pool.check`s
// before each of them. Frame.h defines *step* and *frame*, and Scalar.h
// *doubt*.

#include "Reference/Interpreter/Bounds/FrontBounds.h"
#include "Reference/Interpreter/ReferenceCalls.h"
#include "Reference/Interpreter/Translator.h"

namespace mlir::pool::interpreter {

static void defineShape(Frame &frame, Operation *op,
                        ArrayRef<int64_t> extents) {
  FailureOr<View> shape = frame.allocate(op, IndexType::get(op->getContext()),
                                         static_cast<int64_t>(extents.size()));
  if (failed(shape))
    return;
  for (int64_t i : llvm::seq(shape->getSize()))
    shape->store(i, Scalar::index(extents[i]));
  frame[op->getResult(0)].view = *shape;
}

static void runConstShape(Frame &frame, ConstShapeOp op) {
  defineShape(frame, op, op.getValues());
}

static void runMakeShape(Frame &frame, MakeShapeOp op) {
  defineShape(frame, op, frame.getIndices(op.getExtents()));
}

static void runExtent(Frame &frame, ExtentOp op) {
  frame[op.getResult()].scalar =
      frame.getView(op.getShape()).load(op.getPositionAttr().getInt());
}

static void runSamePad(Frame &frame, SamePadOp op) {
  Indices sizes = frame.getList(op.getSize());
  Indices dilations = op.getDilation() ? frame.getList(op.getDilation())
                                       : Indices(sizes.size(), 1);
  Indices pads;
  for (auto [size, kernel, stride, dilation] :
       llvm::zip_equal(sizes, frame.getList(op.getKernel()),
                       frame.getList(op.getStride()), dilations)) {
    int64_t lastStart = (llvm::divideCeilSigned(size, stride) - 1) * stride;
    int64_t total =
        std::max<int64_t>(lastStart + dilation * (kernel - 1) + 1 - size, 0);
    int64_t low = (total + op.getLower()) / 2;
    pads.append({low, total - low});
  }
  defineShape(frame, op, pads);
}

static void runShapeArithmetic(Frame &frame, ShapeArithmeticInterface op) {
  Indices extents;
  if (op->getNumOperands() == 1) {
    for (int64_t a : frame.getList(op->getOperand(0)))
      extents.push_back(isa<Exp2ShapeOp>(op)        ? int64_t(1) << a
                        : isa<Log2FloorShapeOp>(op) ? llvm::Log2_64(a)
                                                    : llvm::Log2_64_Ceil(a));
    return defineShape(frame, op, extents);
  }
  for (auto [a, b] : llvm::zip_equal(frame.getList(op->getOperand(0)),
                                     frame.getList(op->getOperand(1))))
    extents.push_back(isa<AddShapeOp>(op)        ? a + b
                      : isa<SubShapeOp>(op)      ? a - b
                      : isa<MulShapeOp>(op)      ? a * b
                      : isa<DivFloorShapeOp>(op) ? a / b
                      : isa<DivCeilShapeOp>(op)  ? llvm::divideCeilSigned(a, b)
                      : isa<ModShapeOp>(op)      ? a % b
                      : isa<MinShapeOp>(op)      ? std::min(a, b)
                                                 : std::max(a, b));
  defineShape(frame, op, extents);
}

/// Returns every operand of `op` as an array, which is how the reference loops
/// take them. A scalar becomes an array of rank 0.
static FailureOr<SmallVector<View>> getOperandArrays(Frame &frame,
                                                     Operation *op) {
  SmallVector<View> arrays;
  for (Value operand : op->getOperands()) {
    if (!isNumber(operand.getType())) {
      arrays.push_back(frame.getView(operand));
    } else if (auto box = frame.allocate(op, operand.getType(), {});
               succeeded(box)) {
      box->fill(frame[operand].scalar);
      arrays.push_back(*box);
    } else {
      return failure();
    }
    // The error bounds of a front op allow for inexact tensor elements only. An
    // inexact shape or zero point makes them unreliable.
    frame.hasLostBounds |= !isa<TensorType>(operand.getType()) &&
                           arrays.back().buffer->hasDoubts();
  }
  return arrays;
}

static void runFrontOp(Frame &frame, Operation *op, ArrayRef<int64_t> sizes) {
  SmallVector<View> results;
  for (Value result : op->getResults()) {
    FailureOr<View> made = frame.defineNew(result, sizes);
    if (failed(made))
      return;
    results.push_back(*made);
  }
  FailureOr<SmallVector<View>> operands = getOperandArrays(frame, op);
  if (failed(operands) || frame.skipsElements)
    return;

  if (auto spectral = dyn_cast<SpectralOpInterface>(op))
    interpret(spectral, operands->front().asArray(), results[0].asArray());
  else if (llvm::Error error =
               interpret(cast<FrontOpInterface>(op), asArrays(*operands),
                         asArrays(results)))
    return frame.fail(toString(std::move(error)));
  if (frame.boundsFor)
    boundFrontOp(frame, op, *operands, results);
}

Step translateFrontOp(Translator &translator, Operation *op) {
  if (isa<FrontOpInterface, SpectralOpInterface>(op))
    return [op, sizes = translator.module.resultSizes.at(op)](Frame &frame) {
      runFrontOp(frame, op, frame.getIndices(sizes));
    };
  return dispatch(op, runConstShape, runMakeShape, runExtent, runSamePad,
                  runShapeArithmetic);
}

} // namespace mlir::pool::interpreter
