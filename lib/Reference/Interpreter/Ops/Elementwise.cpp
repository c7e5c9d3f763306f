// Interprets the elementwise ops: on scalars, or on each element of tensors or
// vectors. Frame.h defines *step*, *slot* and *frame*, and Scalar.h *doubt*.

#include "Reference/Interpreter/Bounds/ScalarBounds.h"
#include "Reference/Interpreter/Ops/Arithmetic.h"
#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::interpreter {

/// Returns the function of an op that passes operands on without computing:
/// `arith.select`, `complex.create`, `complex.re` or `complex.im`. The operands
/// keep their doubts, and a select whose condition is in doubt may give either
/// value. Returns null for any other op.
static ScalarFunction getMovingFunction(Operation *op) {
  if (isa<arith::SelectOp>(op))
    return [type = getElementTypeOrSelf(op->getResult(0))](Frame &,
                                                           ArrayRef<Scalar> x) {
      bool holds = x[0].bits.isOne();
      const Scalar &chosen = x[holds ? 1 : 2];
      return x[0].doubt ? allowAlso(chosen, x[holds ? 2 : 1], type) : chosen;
    };
  if (isa<complex::CreateOp>(op))
    return [](Frame &, ArrayRef<Scalar> x) { return makeComplex(x[0], x[1]); };
  if (isa<complex::ReOp, complex::ImOp>(op))
    return [part = isa<complex::ImOp>(op)](Frame &, ArrayRef<Scalar> x) {
      return getPart(x[0], part);
    };
  return nullptr;
}

ScalarFunction getScalarFunction(OpResult result) {
  Operation *op = result.getOwner();
  if (ScalarFunction moving = getMovingFunction(op))
    return moving;
  BitFunction compute = getFloatFunction(result);
  if (!compute)
    compute = getIntegerFunction(result);
  if (!compute)
    return nullptr;
  return [=, bound = getBoundFunction(result, compute)](Frame &frame,
                                                        ArrayRef<Scalar> x) {
    std::optional<APInt> bits = compute(x);
    if (!bits) {
      frame.fail(op, "division by zero, or overflow");
      return x[0];
    }
    DoubtPtr doubt =
        frame.boundsFor ? bound(x, *bits, *frame.boundsFor) : nullptr;
    return Scalar{std::move(*bits), std::move(doubt)};
  };
}

static Step onScalars(const ScalarFunction &function,
                      const SmallVector<Slot> &operands, Slot result) {
  return [=](Frame &frame) {
    SmallVector<Scalar, 3> x;
    for (Slot operand : operands)
      x.push_back(frame[operand].scalar);
    frame[result].scalar = function(frame, x);
  };
}

static Step onArrays(const ScalarFunction &function, OpResult result) {
  return [=](Frame &frame) {
    Operation *op = result.getOwner();
    Data operands = frame.get(op->getOperands());
    const Indices &sizes = operands.back().view.sizes;
    for (const Datum &operand : operands)
      if (operand.view.buffer &&
          failed(frame.checkSizes(op, operand.view.sizes, sizes)))
        return;
    FailureOr<View> output = frame.defineNew(result, sizes);
    if (failed(output) ||
        (frame.skipsElements && isa<TensorType>(result.getType())))
      return;
    SmallVector<Scalar, 3> x(operands.size());
    for (int64_t i = 0; i < output->buffer->size && !frame.getError(); ++i) {
      for (auto [element, operand] : llvm::zip_equal(x, operands))
        element =
            operand.view.buffer ? operand.view.buffer->load(i) : operand.scalar;
      output->buffer->store(i, function(frame, x));
    }
  };
}

static void selectWholeArray(Frame &frame, arith::SelectOp op) {
  frame[op.getResult()] =
      frame[frame.getIndex(op.getCondition()) ? op.getTrueValue()
                                              : op.getFalseValue()];
}

Step translateElementwiseOp(Translator &translator, Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op))
    if (!isa<ShapedType>(select.getCondition().getType()) &&
        !isNumber(select.getType()))
      return dispatch(op, selectWholeArray);

  std::vector<Step> steps;
  for (OpResult result : op->getResults()) {
    if (isa<BaseMemRefType>(result.getType()) ||
        !isNumber(getElementTypeOrSelf(result)))
      return nullptr;
    ScalarFunction function = getScalarFunction(result);
    if (!function)
      return nullptr;
    steps.push_back(isNumber(result.getType())
                        ? onScalars(function,
                                    translator.getSlots(op->getOperands()),
                                    translator.getSlot(result))
                        : onArrays(function, result));
  }
  if (steps.size() < 2)
    return steps.empty() ? nullptr : steps[0];
  return [=](Frame &frame) {
    for (const Step &step : steps)
      step(frame);
  };
}

} // namespace mlir::pool::interpreter
