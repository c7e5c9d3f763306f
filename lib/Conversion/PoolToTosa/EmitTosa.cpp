// Emits a TOSA pooling, with the ops around it that take the input to TOSA's
// layout (NHWC) and the result back. Each step is left out if it is not needed:
//
//   reshape -> transpose -> slice -> pad -> pooling -> transpose -> reshape

#include "Conversion/PoolToTosa/TosaPooling.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::pool {

namespace {
/// A tensor to which TOSA ops are applied one after another.
struct TosaChain {
  IRBuilder &b;
  Value value;

  RankedTensorType getType() const {
    return cast<RankedTensorType>(value.getType());
  }
  SmallVector<int64_t> getShape() const {
    return llvm::to_vector(getType().getShape());
  }
  Value createShape(ArrayRef<int64_t> shape) const {
    return tosa::getTosaConstShape(b, tosa::convertFromMlirShape(shape));
  }
  /// A tensor of one element, which is how TOSA takes a zero point. For floats,
  /// `zeroPoint` is always 0.
  Value createZeroPoint(int64_t zeroPoint) const {
    Type element = getType().getElementType();
    auto type = RankedTensorType::get(1, element);
    Attribute scalar = element.isInteger()
                           ? b.getIntegerAttr(element, zeroPoint)
                           : b.getZeroAttr(element);
    return tosa::ConstOp::create(b, type, DenseElementsAttr::get(type, scalar));
  }

  void transpose(ArrayRef<int64_t> permutation) {
    value = tosa::TransposeOp::create(
        b, getType().clone(applyPermutation(getShape(), permutation)), value,
        llvm::to_vector_of<int32_t>(permutation));
  }
  void reshape(ArrayRef<int64_t> shape) {
    if (shape != getType().getShape())
      value = tosa::ReshapeOp::create(b, getType().clone(shape), value,
                                      createShape(shape));
  }
  void sliceFromStart(ArrayRef<int64_t> shape) {
    if (shape == getType().getShape())
      return;
    Value start = createShape(SmallVector<int64_t>(shape.size(), 0));
    Value size = createShape(shape);
    value =
        tosa::SliceOp::create(b, getType().clone(shape), value, start, size);
  }
  /// `pads` holds the low and the high pad of each dimension in turn.
  void pad(ArrayRef<int64_t> pads, int64_t zeroPoint) {
    SmallVector<int64_t> shape = getShape();
    for (auto [dim, size] : llvm::enumerate(shape))
      if (ShapedType::isStatic(size))
        size += pads[2 * dim] + pads[2 * dim + 1];
    Value padding = createShape(pads);
    Value element = createZeroPoint(zeroPoint);
    value =
        tosa::PadOp::create(b, getType().clone(shape), value, padding, element);
  }
};
} // namespace

/// Pads the height and the width of the NHWC tensor in `chain` with the input's
/// zero point, which adds 0 to a sum.
///
/// Upstream's level check refuses the eight pads of a 4-D tensor. So where the
/// sizes are static, the width and the channels are padded as one dimension.
static void padExplicitly(TosaChain &chain, const TosaPooling &pooling) {
  const auto &[rows, columns] = pooling.axes;
  int64_t addedRows = rows.padLow + rows.padHigh;
  int64_t addedColumns = columns.padLow + columns.padHigh;
  if (addedRows == 0 && addedColumns == 0)
    return;
  SmallVector<int64_t> shape = chain.getShape();
  if (ShapedType::isDynamicShape(ArrayRef(shape).drop_front()))
    return chain.pad({0, 0, rows.padLow, rows.padHigh, columns.padLow,
                      columns.padHigh, 0, 0},
                     pooling.inputZeroPoint);
  int64_t batch = shape[0], height = shape[1], width = shape[2],
          channels = shape[3];
  chain.reshape({batch, height, width * channels});
  chain.pad({0, 0, rows.padLow, rows.padHigh, columns.padLow * channels,
             columns.padHigh * channels},
            pooling.inputZeroPoint);
  chain.reshape({batch, height + addedRows, width + addedColumns, channels});
}

/// Pools the NHWC tensor in `chain`.
static void poolChannelsLast(TosaChain &chain, const TosaPooling &pooling) {
  const auto &[rows, columns] = pooling.axes;
  SmallVector<int64_t> shape = chain.getShape();
  for (auto [i, axis] : llvm::enumerate(pooling.axes))
    if (ShapedType::isStatic(axis.usedInput))
      shape[i + 1] = axis.usedInput;
  chain.sliceFromStart(shape);

  SmallVector<int64_t> pads = {rows.padLow, rows.padHigh, columns.padLow,
                               columns.padHigh};
  if (pooling.countsPadding) {
    padExplicitly(chain, pooling);
    llvm::fill(pads, 0);
  }
  SmallVector<int64_t> kernel = {rows.kernel, columns.kernel};
  SmallVector<int64_t> stride = {rows.stride, columns.stride};
  Type type =
      chain.getType().clone({shape[0], rows.output, columns.output, shape[3]});
  if (pooling.accumulator) {
    Value inputZeroPoint = chain.createZeroPoint(pooling.inputZeroPoint);
    Value outputZeroPoint = chain.createZeroPoint(pooling.outputZeroPoint);
    chain.value = tosa::AvgPool2dOp::create(
        chain.b, type, chain.value, inputZeroPoint, outputZeroPoint, kernel,
        stride, pads, pooling.accumulator);
  } else {
    chain.value = tosa::MaxPool2dOp::create(
        chain.b, type, chain.value, kernel, stride, pads,
        pooling.ignoresNaN ? tosa::NanPropagationMode::IGNORE
                           : tosa::NanPropagationMode::PROPAGATE);
  }
}

Value emitTosaPooling(IRBuilder &b, FrontOpInterface op,
                      const Geometry &geometry, const TosaPooling &pooling) {
  static constexpr int64_t kToChannelsLast[] = {0, 2, 3, 1};
  static constexpr int64_t kToChannelsFirst[] = {0, 3, 1, 2};
  TosaChain chain{b, op.getInput()};

  // Adds a height of 1 to a 1-D pooling, and a batch of 1 if there is none.
  SmallVector<int64_t> shape = chain.getShape();
  if (geometry.axes.size() == 1)
    shape.insert(shape.begin() + geometry.dims.front(), 1);
  if (shape.size() == 3)
    shape.insert(shape.begin(), 1);
  chain.reshape(shape);

  if (op.getChannelsFirst())
    chain.transpose(kToChannelsLast);
  poolChannelsLast(chain, pooling);
  if (op.getChannelsFirst())
    chain.transpose(kToChannelsFirst);
  if (shape.size() != geometry.outputShape.size())
    chain.reshape(getStaticShape(geometry.outputShape));
  return castArray(b, chain.value, op->getResult(0).getType());
}

} // namespace mlir::pool
