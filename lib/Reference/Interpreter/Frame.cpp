#include "Reference/Interpreter/Frame.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Evaluator.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool::interpreter {

Data Frame::get(ValueRange values) {
  return llvm::map_to_vector<2>(values,
                                [&](Value value) { return (*this)[value]; });
}

void Frame::set(ValueRange values, ArrayRef<Datum> contents) {
  for (auto [value, datum] : llvm::zip_equal(values, contents))
    (*this)[value] = datum;
}

int64_t Frame::getIndex(const Scalar &scalar) {
  hasLostBounds |= scalar.doubt != nullptr;
  return scalar.bits.sextOrTrunc(64).getSExtValue();
}

int64_t Frame::getIndex(OpFoldResult value) {
  if (auto dynamic = dyn_cast<Value>(value))
    return getIndex((*this)[dynamic].scalar);
  return cast<IntegerAttr>(cast<Attribute>(value)).getValue().getSExtValue();
}

Indices Frame::getList(Value array) {
  const View &list = getView(array);
  Indices indices;
  for (int64_t i : llvm::seq(list.sizes[0]))
    indices.push_back(getIndex(list.load(i)));
  return indices;
}

Indices Frame::getSizes(ShapedType type, ValueRange dynamicSizes) {
  Indices sizes(type.getShape());
  auto next = dynamicSizes.begin();
  for (int64_t &size : sizes)
    if (ShapedType::isDynamic(size))
      size = getIndex(*next++);
  return sizes;
}

FailureOr<View> Frame::allocate(Operation *op, Type element,
                                ArrayRef<int64_t> sizes) {
  int64_t count = View::countElements(sizes);
  if (count < 0 || count > int64_t(1) << 48) {
    fail("a tensor" + describePosition(op->getLoc()) +
         " has a negative size, or more than 2^48 elements");
    return failure();
  }
  if (std::shared_ptr<Buffer> buffer = Buffer::allocate(element, count))
    return View::getRowMajor(std::move(buffer), sizes);
  fail(op, "out of memory");
  return failure();
}

FailureOr<View> Frame::copy(Operation *op, const View &source) {
  FailureOr<View> made = allocate(op, source.getElementType(), source.sizes);
  if (succeeded(made))
    made->copyFrom(source);
  return made;
}

LogicalResult Frame::checkSizes(Operation *op, ArrayRef<int64_t> sizes,
                                ArrayRef<int64_t> expected) {
  if (sizes.size() != expected.size()) {
    fail(op, llvm::formatv("rank mismatch: expected {0}, found {1}",
                           expected.size(), sizes.size()));
    return failure();
  }
  for (auto [dim, size, wanted] : llvm::enumerate(sizes, expected))
    if (ShapedType::isStatic(wanted) && size != wanted) {
      fail(op,
           llvm::formatv("size mismatch of dim {0}: expected {1}, found {2}",
                         dim, wanted, size));
      return failure();
    }
  return success();
}

static LogicalResult checkType(Frame &frame, Value result,
                               ArrayRef<int64_t> sizes) {
  auto type = cast<ShapedType>(result.getType());
  return type.hasRank()
             ? frame.checkSizes(result.getDefiningOp(), sizes, type.getShape())
             : success();
}

void Frame::define(Value result, const View &view) {
  if (!isa<BaseMemRefType>(result.getType())) {
    if (FailureOr<View> made = defineNew(result, view.sizes); succeeded(made))
      made->copyFrom(view);
  } else if (succeeded(checkType(*this, result, view.sizes))) {
    (*this)[result].view = view;
  }
}

FailureOr<View> Frame::defineNew(Value result, ArrayRef<int64_t> sizes) {
  if (failed(checkType(*this, result, sizes)))
    return failure();
  FailureOr<View> made =
      allocate(result.getDefiningOp(), getElementTypeOrSelf(result), sizes);
  if (succeeded(made))
    (*this)[result].view = *made;
  return made;
}

void Frame::defineUnset(Value result, ArrayRef<int64_t> sizes) {
  FailureOr<View> made = defineNew(result, sizes);
  if (succeeded(made) && boundsFor)
    made->fill(getUndefined(made->getElementType()));
}

Scalar Frame::getUndefined(Type type) const {
  return {APInt::getZero(getBitWidth(type)),
          boundsFor ? Doubt::get(Doubt::Anything()) : nullptr};
}

FailureOr<View> Frame::defineOutput(OpOperand &init) {
  if (isa<MemRefType>(init.get().getType()))
    return getView(init.get());
  Value result =
      cast<DestinationStyleOpInterface>(init.getOwner()).getTiedOpResult(&init);
  define(result, getView(init.get()));
  if (error)
    return failure();
  return getView(result);
}

LogicalResult Frame::run(const BlockCode &block) {
  for (const Step &step : block.steps) {
    step(*this);
    if (error)
      return failure();
  }
  return success();
}

/// Returns the number of the successor that the `cf` branch `terminator` jumps
/// to.
static unsigned chooseSuccessor(Frame &frame, Operation *terminator) {
  if (auto branch = dyn_cast<cf::CondBranchOp>(terminator))
    return frame.getIndex(branch.getCondition()) ? 0 : 1;
  auto choice = dyn_cast<cf::SwitchOp>(terminator);
  if (choice && choice.getCaseValues())
    for (auto [i, value] : llvm::enumerate(*choice.getCaseValues()))
      if (value.getSExtValue() == frame.getIndex(choice.getFlag()))
        return i + 1;
  return 0;
}

FailureOr<Data> Frame::call(Region &region, ArrayRef<Datum> arguments) {
  Block *block = &region.front();
  set(block->getArguments(), arguments);
  while (succeeded(run(getCode(*block)))) {
    Operation *terminator = block->getTerminator();
    auto branch = dyn_cast<BranchOpInterface>(terminator);
    if (!branch)
      return get(terminator->getOperands());
    unsigned chosen = chooseSuccessor(*this, terminator);
    block = terminator->getSuccessor(chosen);
    set(block->getArguments(),
        get(branch.getSuccessorOperands(chosen).getForwardedOperands()));
  }
  return failure();
}

void Frame::fail(Operation *op, const Twine &message) {
  fail(op->getName().getStringRef() + describePosition(op->getLoc()) + ": " +
       message);
}

void Frame::fail(const Twine &message) {
  if (!error)
    error = message.str();
}

} // namespace mlir::pool::interpreter
