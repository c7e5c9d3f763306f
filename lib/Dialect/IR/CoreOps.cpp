// What the core ops share, and the verifiers of all but `pool.reduce_window`.

#include "Dialect/IR/Combiners.h"
#include "pool/Dialect/IR/Geometry.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

static void getDestinationEffects(DestinationStyleOpInterface op,
                                  bool readsDestination, Effects &effects) {
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (!op.isDpsInit(&operand) || readsDestination)
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
    if (op.isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
  }
}

static LogicalResult reifyDestinations(DestinationStyleOpInterface op,
                                       OpBuilder &b,
                                       ReifiedRankedShapedTypeDims &shapes) {
  for (OpResult result : op->getResults())
    shapes.push_back(tensor::getMixedSizes(b, op.getLoc(),
                                           op.getTiedOpOperand(result)->get()));
  return success();
}

#define POOL_WRITE_DESTINATION(OpT, readsDestination)                          \
  void OpT::getEffects(Effects &effects) {                                     \
    getDestinationEffects(*this, readsDestination, effects);                   \
  }                                                                            \
  LogicalResult OpT::reifyResultShapes(OpBuilder &b,                           \
                                       ReifiedRankedShapedTypeDims &shapes) {  \
    return reifyDestinations(*this, b, shapes);                                \
  }
POOL_WRITE_DESTINATION(ReduceWindowOp, getAccumulate())
POOL_WRITE_DESTINATION(ScatterOp, false)
POOL_WRITE_DESTINATION(ScatterAddOp, false)
POOL_WRITE_DESTINATION(SpreadOp, false)
POOL_WRITE_DESTINATION(SpreadWindowsOp, false)
POOL_WRITE_DESTINATION(FourierOp, !getInput())
#undef POOL_WRITE_DESTINATION

LogicalResult detail::verifyCoreOp(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
      llvm::none_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return success();
  return emitExpected(op, "core-operands")
         << "only tensors or only memrefs, found both";
}

/// Requires `array` to have the sizes of `input`, except on the dimensions in
/// `free`.
static LogicalResult checkSizes(Evaluator &evaluator, Value input, Value array,
                                ArrayRef<int64_t> free) {
  Extents sizes = evaluator.getDims(input);
  for (int64_t dim : llvm::seq<int64_t>(sizes.size())) {
    if (llvm::is_contained(free, dim))
      continue;
    Int found = evaluator.getDim(array, dim);
    if (failed(evaluator.require(found == sizes[dim], "core-shapes",
                                 "the input's size {} on dimension {} of the "
                                 "other operands, found {}",
                                 {sizes[dim], dim, found})))
      return failure();
  }
  return success();
}

static LogicalResult verifyRowMajor(CoreOpInterface op, TypeRange arrays,
                                    ArrayRef<int64_t> dims) {
  int64_t rank = cast<ShapedType>(arrays.front()).getRank();
  for (Type type : arrays) {
    auto memref = dyn_cast<MemRefType>(type);
    if (cast<ShapedType>(type).getRank() != rank ||
        (memref && !memref.getLayout().isIdentity()))
      return emitExpected(op, "core-shapes")
             << "row-major operands of rank " << rank << ", found " << type;
  }
  if (dims.empty() || dims.front() < 0 || dims.back() >= rank ||
      dims.front() > dims.back() ||
      !llvm::equal(dims, llvm::seq_inclusive(dims.front(), dims.back())))
    return emitExpected(op, "core-dims") << "neighbouring dimensions below "
                                         << rank << ", found [" << dims << "]";
  Evaluator evaluator(op);
  return op.checkGeometry(evaluator);
}

static LogicalResult checkScatter(Evaluator &evaluator, ScatterOpInterface op) {
  return success(
      succeeded(checkSizes(evaluator, op.getInput(), op.getIndices(), {})) &&
      succeeded(
          checkSizes(evaluator, op.getInput(), op.getOutput(), op.getDims())));
}

static LogicalResult verifyScatter(ScatterOpInterface op) {
  Type element = getElementTypeOrSelf(op.getInput());
  if (!isCoreType(element) || getElementTypeOrSelf(op.getOutput()) != element ||
      !getElementTypeOrSelf(op.getIndices()).isSignlessInteger(64))
    return emitExpected(op, "core-types")
           << "i64 indices, and one float or signless integer type in the "
              "input and the output";
  return verifyRowMajor(cast<CoreOpInterface>(*op), op->getOperandTypes(),
                        op.getDims());
}

LogicalResult ScatterOp::checkGeometry(Evaluator &evaluator) {
  return checkScatter(evaluator, *this);
}

LogicalResult ScatterOp::verify() { return verifyScatter(*this); }

LogicalResult ScatterAddOp::checkGeometry(Evaluator &evaluator) {
  return checkScatter(evaluator, *this);
}

LogicalResult ScatterAddOp::verify() {
  Type element = getElementTypeOrSelf(getInput());
  if (!element.isF32() && !element.isF64())
    return emitExpected(*this, "core-types") << "f32 or f64, found " << element;
  return verifyScatter(*this);
}

AxisGeometry SpreadOp::getAxis(Evaluator &evaluator) {
  Int places = evaluator.getDim(getOutput(), getDim());
  Int windows = evaluator.getDim(getInput(), getDim());
  if (getWindow().empty())
    return AxisGeometry::getBins(places, windows);
  auto get = [&](size_t field) { return evaluator.getInt(getWindow()[field]); };
  return {places, windows, get(0), get(1),
          get(2), get(3),  get(4), getOverhang()};
}

LogicalResult SpreadOp::checkGeometry(Evaluator &evaluator) {
  return success(succeeded(checkFit(evaluator, getAxis(evaluator), 0)) &&
                 succeeded(checkSizes(evaluator, getInput(), getOutput(),
                                      getDimAttr().getInt())));
}

static LogicalResult verifyFloatArrays(Operation *op, TypeRange arrays) {
  for (Type array : arrays)
    if (Type element = getElementTypeOrSelf(array);
        !isa<FloatType>(element) || !isCoreType(element))
      return emitExpected(op, "core-types") << "floats, found " << element;
  return success();
}

LogicalResult SpreadOp::verify() {
  SmallVector<Type> arrays = {getInput().getType(), getOutput().getType()};
  if (failed(verifyFloatArrays(*this, arrays)))
    return failure();
  if (!getWindow().empty() && getWindow().size() != 5)
    return emitExpected(*this, "core-dims") << "five values in 'window'";
  return verifyRowMajor(*this, arrays, getDimAttr().getInt());
}

AxisGeometry SpreadWindowsOp::getAxis(Evaluator &evaluator, size_t number) {
  Int places = evaluator.getDim(getOutput(), getDims()[number]);
  Int windows = evaluator.getDim(getInput(), getDims()[number]);
  return {places,
          windows,
          getWindow()[number],
          getStrides()[number],
          getDilations()[number],
          getPads()[2 * number],
          getPads()[2 * number + 1],
          getOverhang()};
}

LogicalResult SpreadWindowsOp::checkGeometry(Evaluator &evaluator) {
  for (size_t number : llvm::seq(getDims().size())) {
    AxisGeometry axis = getAxis(evaluator, number);
    if (failed(checkWindow(evaluator, axis, number)) ||
        failed(checkExtent(evaluator, axis.output, 1, "input-size",
                           "an input size", number)) ||
        failed(checkFit(evaluator, axis, static_cast<int64_t>(number))))
      return failure();
  }
  if (getIndices() &&
      failed(checkSizes(evaluator, getInput(), getIndices(), {})))
    return failure();
  auto axes =
      llvm::map_to_vector<3>(llvm::seq(getDims().size()), [&](size_t number) {
        return getAxis(evaluator, number);
      });
  if (failed(checkIndexType(evaluator, getIndices(), axes)))
    return failure();
  if (getPoint() && failed(checkSizes(evaluator, getOutput(), getPoint(), {})))
    return failure();
  return checkSizes(evaluator, getInput(), getOutput(), getDims());
}

LogicalResult SpreadWindowsOp::verify() {
  if (failed(verifyFloatArrays(*this,
                               {getInput().getType(), getOutput().getType()})))
    return failure();
  if (getIndices() && !isIndexType(getElementTypeOrSelf(getIndices())))
    return emitExpected(*this, "core-types") << "indices of type i64 or i32";
  if (getPoint() && failed(verifyFloatArrays(*this, getPoint().getType())))
    return failure();
  if (bool(getPoint()) != getP().has_value() || (getPoint() && getIndices()))
    return emitExpected(*this, "core-types")
           << "'point' and 'p' together, and not with 'indices'";
  size_t rank = getDims().size();
  if (!llvm::all_equal({rank, getWindow().size(), getStrides().size(),
                        getDilations().size()}) ||
      getPads().size() != 2 * rank)
    return emitExpected(*this, "core-dims")
           << "a window, a stride, a dilation and two pads for each of 'dims'";
  return verifyRowMajor(*this, getOperandTypes(), getDims());
}

LogicalResult CheckOp::canonicalize(CheckOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

} // namespace mlir::pool
