// The verifiers of the `pool_onnx` ops.

#include "Conversion/OnnxToPool/OnnxOps.h"

#include "Dialect/IR/FrontGeometry.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include "Conversion/OnnxToPool/OnnxDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Conversion/OnnxToPool/OnnxOps.cpp.inc"

namespace mlir::pool::onnx {

void PoolOnnxDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Conversion/OnnxToPool/OnnxOps.cpp.inc"
      >();
}

/// Checks that the result of `op` can have the type `expected`.
static LogicalResult verifyResultType(Operation *op,
                                      RankedTensorType expected) {
  auto found = cast<RankedTensorType>(op->getResult(0).getType());
  if (found.getElementType() == expected.getElementType() &&
      succeeded(verifyCompatibleShape(found, expected)))
    return success();
  return op->emitOpError() << "expected a result that is compatible with "
                           << expected << ", found " << found;
}

/// The lowerings merge dimensions, so the product of the static sizes in
/// `shape` must not overflow.
static LogicalResult verifyElementCount(Operation *op,
                                        ArrayRef<int64_t> shape) {
  int64_t count = 1;
  for (int64_t size : shape)
    if (size > 0 && llvm::MulOverflow(count, size, count))
      return op->emitOpError("expected a tensor of fewer than 2^63 elements");
  return success();
}

static LogicalResult verifyPooledInput(Operation *op, RankedTensorType input) {
  if (input.getRank() <= kFirstSpatialDim)
    return op->emitOpError()
           << "expected an input of rank 3 or more, found rank "
           << input.getRank();
  return verifyElementCount(op, input.getShape());
}

LogicalResult TensorIndicesOp::verify() {
  RankedTensorType input = getInput().getType(),
                   indices = getIndices().getType();
  if (failed(verifyPooledInput(*this, input)))
    return failure();
  if (indices.getRank() != input.getRank())
    return emitOpError() << "expected indices of rank " << input.getRank()
                         << ", found rank " << indices.getRank();
  return verifyResultType(*this, indices);
}

Extents MaxUnpoolOp::computeResultSizes(Evaluator &evaluator) {
  if (Value shape = getOutputShape()) {
    if (DenseIntElementsAttr sizes; matchPattern(shape, m_Constant(&sizes)))
      return Extents(sizes.getValues<int64_t>());
    return Extents(getInput().getType().getRank(), Int::unknown());
  }
  Extents sizes = evaluator.getDims(getInput());
  size_t axes = getKernel().size();
  for (size_t axis : llvm::seq(axes)) {
    Int stride = getStrides()[axis];
    Int pads = Int(getPads()[axis]) + getPads()[axes + axis];
    Int &size = sizes[kFirstSpatialDim + axis];
    size = size * stride + (getKernel()[axis] - stride - pads);
  }
  return sizes;
}

LogicalResult MaxUnpoolOp::verify() {
  RankedTensorType input = getInput().getType();
  if (failed(verifyPooledInput(*this, input)))
    return failure();
  size_t axes = input.getRank() - kFirstSpatialDim;
  if (getKernel().size() != axes || getStrides().size() != axes ||
      getPads().size() != 2 * axes)
    return emitOpError()
           << "expected a kernel size, a stride and two pads for each of "
           << axes << " spatial axes";
  if (failed(verifyCompatibleShape(getIndices().getType(), input)))
    return emitOpError("expected indices of the input's shape");
  if (getOutputShape() &&
      failed(verifyCompatibleShape(getOutputShape().getType().getShape(),
                                   input.getRank())))
    return emitOpError() << "expected an output_shape of " << input.getRank()
                         << " sizes";

  Evaluator evaluator(*this);
  Extents sizes = computeResultSizes(evaluator);
  for (Int size : sizes)
    if (size.constantOr(0) < 0)
      return emitOpError() << "expected result sizes of at least 0, found "
                           << *size.getConstant();
  SmallVector<int64_t> shape = getStaticShape(sizes);
  if (failed(verifyElementCount(*this, shape)))
    return failure();
  return verifyResultType(*this, input.clone(shape));
}

static LogicalResult verifyGlobalPool(Operation *op, RankedTensorType input) {
  if (failed(verifyPooledInput(op, input)))
    return failure();
  SmallVector<int64_t> shape(input.getShape().take_front(kFirstSpatialDim));
  shape.resize(input.getRank(), 1);
  return verifyResultType(op, input.clone(shape));
}

LogicalResult GlobalMaxPoolOp::verify() {
  return verifyGlobalPool(*this, getInput().getType());
}

LogicalResult GlobalAvgPoolOp::verify() {
  return verifyGlobalPool(*this, getInput().getType());
}

LogicalResult GlobalLpPoolOp::verify() {
  return verifyGlobalPool(*this, getInput().getType());
}

/// Checks that `axes` are increasing dimensions of a tensor of `rank`.
static LogicalResult verifyUnitAxes(Operation *op, ArrayRef<int64_t> axes,
                                    int64_t rank) {
  int64_t previous = -1;
  for (int64_t axis : axes)
    if (std::exchange(previous, axis) >= axis || axis >= rank)
      return op->emitOpError()
             << "expected increasing axes from 0 to " << rank - 1;
  return success();
}

LogicalResult ReshapeOp::verify() {
  if (getSizes().getType().getDimSize(0) != getType().getRank() ||
      getInput().getType().getElementType() != getType().getElementType())
    return emitOpError("expected a size for each dimension of the result, and "
                       "the input's element type");
  return success();
}

LogicalResult SqueezeOp::verify() {
  RankedTensorType input = getInput().getType();
  if (failed(verifyUnitAxes(*this, getAxes(), input.getRank())))
    return failure();
  SmallVector<int64_t> shape(input.getShape());
  for (int64_t axis : llvm::reverse(getAxes())) {
    if (!input.isDynamicDim(axis) && shape[axis] != 1)
      return emitOpError() << "expected size 1 on axis " << axis << ", found "
                           << shape[axis];
    shape.erase(shape.begin() + axis);
  }
  return verifyResultType(*this, input.clone(shape));
}

LogicalResult UnsqueezeOp::verify() {
  RankedTensorType input = getInput().getType();
  if (failed(
          verifyUnitAxes(*this, getAxes(), input.getRank() + getAxes().size())))
    return failure();
  SmallVector<int64_t> shape(input.getShape());
  for (int64_t axis : getAxes())
    shape.insert(shape.begin() + axis, 1);
  return verifyResultType(*this, input.clone(shape));
}

} // namespace mlir::pool::onnx
