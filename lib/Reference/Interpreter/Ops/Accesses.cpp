// Interprets the ops that read or write a single element of a tensor or a
// memref. Frame.h defines *step*, *slot* and *frame*, and Scalar.h *doubt*.

#include "Reference/Interpreter/Translator.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pool::interpreter {

/// Returns the place in the buffer of the element of `array` at `indices`.
/// Fails the call if the indices are out of bounds.
static FailureOr<int64_t> locateElement(Frame &frame, Operation *op,
                                        const View &array,
                                        ArrayRef<int64_t> indices) {
  if (array.contains(indices))
    return array.locate(indices);
  frame.fail(op, "out-of-bounds access");
  return failure();
}

/// Handles a load whose indices have several correct values, such as the index
/// of a maximum of rounded numbers. Returns the loaded `element`, with its
/// doubt widened to include every element of `array` that the indices may
/// select.
static Scalar allowOtherElements(Frame &frame, const View &array,
                                 ArrayRef<Slot> indices, Scalar element) {
  SmallVector<Doubt::Choices> choices;
  Indices counts;
  for (Slot index : indices) {
    choices.push_back(
        getChoices(frame[index].scalar).value_or(Doubt::Choices()));
    counts.push_back(static_cast<int64_t>(choices.back().size()));
  }
  int64_t count = View::countElements(counts);
  if (count <= 0 || count > int64_t(Doubt::kMaxChoices))
    return {element.bits, Doubt::get(Doubt::Anything())};
  for (ArrayRef<int64_t> picks : Positions(counts)) {
    Indices position;
    for (auto [pick, among] : llvm::zip_equal(picks, choices))
      position.push_back(among[pick]);
    if (array.contains(position))
      element =
          allowAlso(element, array.load(position), array.getElementType());
  }
  return element;
}

static Step translateLoad(Translator &translator, Operation *op) {
  return [op, array = translator.getSlot(op->getOperand(0)),
          indices = translator.getSlots(op->getOperands().drop_front()),
          result = translator.getSlot(op->getResult(0))](Frame &frame) {
    Indices position;
    bool isInDoubt = false;
    for (Slot index : indices) {
      position.push_back(frame[index].scalar.bits.getSExtValue());
      isInDoubt |= frame[index].scalar.doubt != nullptr;
    }
    const View &view = frame[array].view;
    FailureOr<int64_t> place = locateElement(frame, op, view, position);
    if (failed(place))
      return;
    Scalar element = view.buffer->load(*place);
    frame[result].scalar =
        isInDoubt ? allowOtherElements(frame, view, indices, element) : element;
  };
}

static Step translateStore(Translator &translator, memref::StoreOp op) {
  return [op, value = translator.getSlot(op.getValue()),
          array = translator.getSlot(op.getMemref()),
          indices = translator.getSlots(op.getIndices())](Frame &frame) {
    Indices position;
    for (Slot index : indices)
      position.push_back(frame.getIndex(frame[index].scalar));
    const View &view = frame[array].view;
    if (auto place = locateElement(frame, op, view, position); succeeded(place))
      view.buffer->store(*place, frame[value].scalar);
  };
}

static void runInsert(Frame &frame, tensor::InsertOp op) {
  const View &old = frame.getView(op.getDest());
  FailureOr<int64_t> place =
      locateElement(frame, op, old, frame.getIndices(op.getIndices()));
  frame.define(op, old);
  if (!frame.getError())
    frame.getView(op).buffer->store(*place, frame[op.getScalar()].scalar);
}

/// Runs the atomic read-modify-write `op`: replaces the element that it
/// addresses with `update` of that element, and sets its result to the old
/// value.
template <typename Op>
static void updateElement(Frame &frame, Op op,
                          function_ref<Scalar(const Scalar &)> update) {
  const View &view = frame.getView(op.getMemref());
  FailureOr<int64_t> place =
      locateElement(frame, op, view, frame.getIndices(op.getIndices()));
  if (failed(place))
    return;
  Scalar old = frame[op.getResult()].scalar = view.buffer->load(*place);
  view.buffer->store(*place, update(old));
}

static void runGenericAtomic(Frame &frame, memref::GenericAtomicRMWOp op) {
  updateElement(frame, op, [&](const Scalar &old) {
    FailureOr<Data> yielded = frame.call(op.getAtomicBody(), Datum{old, {}});
    return failed(yielded) ? old : yielded->front().scalar;
  });
}

static Step translateAtomic(Translator &translator, memref::AtomicRMWOp op) {
  // Each atomic kind other than `assign` has the name of the `arith` op that it
  // applies, except that the four integer minima and maxima lack the final "i".
  StringRef kind = stringifyEnum(op.getKind());
  bool lacksSuffix = llvm::is_contained({"maxs", "maxu", "mins", "minu"}, kind);
  ScalarFunction combine;
  if (op.getKind() != arith::AtomicRMWKind::assign)
    combine = translator.getCombiner(op, kind.str() + (lacksSuffix ? "i" : ""),
                                     op.getType());
  return [=](Frame &frame) {
    Scalar value = frame[op->getOperand(0)].scalar;
    updateElement(frame, op, [&](const Scalar &old) {
      return combine ? combine(frame, {old, value}) : value;
    });
  };
}

Step translateAccess(Translator &translator, Operation *op) {
  if (isa<tensor::ExtractOp, memref::LoadOp>(op))
    return translateLoad(translator, op);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return translateStore(translator, store);
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    return translateAtomic(translator, atomic);
  return dispatch(op, runInsert, runGenericAtomic);
}

} // namespace mlir::pool::interpreter
