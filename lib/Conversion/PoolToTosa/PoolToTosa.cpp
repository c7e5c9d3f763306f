// The front ops to TOSA, which has only 2-D channels-last pooling whose windows
// tile the padded input exactly. Transposes, reshapes, slices and pads make up
// the rest.

#include "pool/Conversion/Passes.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Transforms/InferShapes.h"
#include "Dialect/Transforms/TosaRules.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

#define GEN_PASS_DEF_POOLTOTOSAPASS
#include "pool/Conversion/Passes.h.inc"

using llvm::createStringError;

namespace {
/// One of TOSA's two axes.
struct TosaAxis {
  int64_t kernel = 1, stride = 1, padLow = 0, padHigh = 0;
  /// The input that some window reads, or `kDynamic` for all of a dynamic one.
  int64_t used = 1;
  int64_t output = 1;
};

struct TosaPooling {
  std::array<TosaAxis, 2> axes;
  /// Null for a maximum.
  Type accumulator;
  bool ignoresNaN = false;
  bool countsPadding = false;
  int64_t inputZeroPoint = 0, outputZeroPoint = 0;
};
} // namespace

static llvm::Expected<TosaAxis> readAxis(AxisGeometry axis,
                                         bool countsPadding) {
  if (axis.bins) {
    std::optional<AxisGeometry> even = axis.getEvenBinsAsWindow();
    if (!even)
      return createStringError("its bins are not known to be of one size");
    axis = *even;
  }
  if (!product({axis.window, axis.stride}).getConstant() ||
      !(axis.padLow + axis.padHigh).getConstant())
    return createStringError("its window is not a constant");
  if ((max(max(axis.window, axis.stride), max(axis.padLow, axis.padHigh)) >
       INT32_MAX)
          .isTrue())
    return createStringError(
        "its kernel, stride or pad does not fit in 32 bits");
  if (!axis.dilation.is(1) && !axis.window.is(1))
    return createStringError("it has a dilation");

  // The high pad becomes what the last window reads, and the input ends there
  // too.
  Int high = axis.padHigh;
  Int used = Int::unknown();
  if (axis.input.getConstant()) {
    Int end = axis.getStart(axis.output - 1) + axis.window;
    high = max(end - axis.input, 0);
    used = min(end, axis.input);
  } else if (!axis.stride.is(1)) {
    return createStringError("the stride must divide a dynamic size");
  }
  if (countsPadding && (high > axis.padHigh).isTrue())
    return createStringError(
        "it counts the padding but not what ceil mode adds");
  if ((used < 1).isTrue() ||
      (!countsPadding && (max(axis.padLow, high) >= axis.window).isTrue()))
    return createStringError("it has empty windows");
  return TosaAxis{axis.window.constantOr(1),
                  axis.stride.constantOr(1),
                  axis.padLow.constantOr(0),
                  high.constantOr(0),
                  used.constantOr(ShapedType::kDynamic),
                  axis.output.constantOr(ShapedType::kDynamic)};
}

template <typename OpT>
static llvm::Error readAverage(OpT op, ArrayRef<Type> accumulators,
                               TosaPooling &pooling) {
  Type element = op.getInput().getType().getElementType();
  Builder b(op);
  pooling.accumulator = op.getAccType().value_or(
      element.isInteger() ? Type(b.getI32Type()) : b.getF32Type());
  if (!llvm::is_contained(accumulators, pooling.accumulator))
    return createStringError(
        llvm::formatv("it sums {0} in {1}", element, pooling.accumulator));
  Int input = readZeroPoint(op.getInputZp()),
      output = readZeroPoint(op.getOutputZp());
  if (input.isUnknown() || output.isUnknown())
    return createStringError("a zero point is not a constant");
  if (!element.isInteger(8) && !(input.is(0) && output.is(0)))
    return createStringError("it has zero points, but not on i8");
  pooling.inputZeroPoint = input.constantOr(0);
  pooling.outputZeroPoint = output.constantOr(0);
  return llvm::Error::success();
}

static llvm::Error readOptions(FrontOpInterface op, TosaPooling &pooling) {
  Type element = op.getInput().getType().getElementType();
  std::optional<TypeSupport> support = getTypeSupport(element);
  if (!support || !element.isSignlessIntOrFloat())
    return createStringError(llvm::formatv("it pools {0}", element));
  if (auto average = dyn_cast<AvgPoolOp>(*op)) {
    if (average.getDivisor())
      return createStringError("it has a divisor");
    pooling.countsPadding = average.getCountIncludePad();
    return readAverage(average, support->accumulators, pooling);
  }
  if (auto average = dyn_cast<AvgPoolToSizeOp>(*op))
    return readAverage(average, support->accumulators, pooling);
  if (!isa<MaxPoolOp, MaxPoolToSizeOp>(op))
    return createStringError("there is no such op");
  if (op->getNumResults() > 1 && !op->getResult(1).use_empty())
    return createStringError("it has indices");
  pooling.ignoresNaN = op->hasAttr("ignore_nan") && isa<FloatType>(element);
  return llvm::Error::success();
}

static llvm::Expected<TosaPooling> readPooling(FrontOpInterface op,
                                               const Geometry &geometry) {
  TosaPooling pooling;
  if (llvm::Error error = readOptions(op, pooling))
    return error;
  if (pooling.accumulator &&
      mayOverflowI32(op, geometry, pooling.inputZeroPoint))
    return createStringError("its sum may not fit in i32");
  if (geometry.axes.size() > 2)
    return createStringError("it has three spatial axes");
  TensorType type = op.getInput().getType();
  if (!type.hasRank() || llvm::is_contained(type.getShape(), 0))
    return createStringError("its input is unranked or empty");
  if ((type.getRank() != 4 || geometry.axes.size() != 2) &&
      type.getNumDynamicDims() > 1)
    return createStringError("it needs a reshape with several dynamic sizes");
  for (auto [from, to] : llvm::zip_first(llvm::reverse(geometry.axes),
                                         llvm::reverse(pooling.axes))) {
    llvm::Expected<TosaAxis> axis = readAxis(from, pooling.countsPadding);
    if (!axis)
      return axis.takeError();
    to = *axis;
  }
  return pooling;
}

namespace {
/// Applies TOSA ops to a tensor, and skips those that would do nothing.
struct Chain {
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
  Value createScalar(int64_t zeroPoint) const {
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
    if (shape != getType().getShape())
      value =
          tosa::SliceOp::create(b, getType().clone(shape), value,
                                createShape({0, 0, 0, 0}), createShape(shape));
  }
  void pad(ArrayRef<int64_t> pads, int64_t zeroPoint) {
    SmallVector<int64_t> shape = getShape();
    for (auto [dim, size] : llvm::enumerate(shape))
      size +=
          ShapedType::isDynamic(size) ? 0 : pads[2 * dim] + pads[2 * dim + 1];
    value = tosa::PadOp::create(b, getType().clone(shape), value,
                                createShape(pads), createScalar(zeroPoint));
  }
};
} // namespace

/// Upstream's level check refuses the eight pads of a 4-D tensor, so where the
/// sizes allow it, the columns and the channels are padded as one dimension.
static void padRowsAndColumns(Chain &chain, ArrayRef<int64_t> pads,
                              int64_t zeroPoint) {
  if (llvm::all_of(pads, [](int64_t size) { return size == 0; }))
    return;
  SmallVector<int64_t> shape = chain.getShape();
  if (llvm::any_of(ArrayRef(shape).drop_front(), ShapedType::isDynamic))
    return chain.pad({0, 0, pads[0], pads[1], pads[2], pads[3], 0, 0},
                     zeroPoint);
  int64_t channels = shape[3];
  chain.reshape({shape[0], shape[1], shape[2] * channels});
  chain.pad({0, 0, pads[0], pads[1], pads[2] * channels, pads[3] * channels},
            zeroPoint);
  chain.reshape({shape[0], shape[1] + pads[0] + pads[1],
                 shape[2] + pads[2] + pads[3], channels});
}

/// Pools the NHWC tensor in `chain`.
static void emitPooling(Chain &chain, const TosaPooling &pooling) {
  const auto &[rows, columns] = pooling.axes;
  SmallVector<int64_t> shape = chain.getShape();
  for (size_t i : {0, 1})
    if (ShapedType::isStatic(pooling.axes[i].used))
      shape[i + 1] = pooling.axes[i].used;
  chain.sliceFromStart(shape);

  SmallVector<int64_t> pads = {rows.padLow, rows.padHigh, columns.padLow,
                               columns.padHigh};
  if (pooling.countsPadding) {
    padRowsAndColumns(chain, pads, pooling.inputZeroPoint);
    pads.assign(4, 0);
  }
  SmallVector<int64_t> kernel = {rows.kernel, columns.kernel},
                       stride = {rows.stride, columns.stride};
  Type type =
      chain.getType().clone({shape[0], rows.output, columns.output, shape[3]});
  if (pooling.accumulator) {
    Value inputZeroPoint = chain.createScalar(pooling.inputZeroPoint);
    chain.value =
        tosa::AvgPool2dOp::create(chain.b, type, chain.value, inputZeroPoint,
                                  chain.createScalar(pooling.outputZeroPoint),
                                  kernel, stride, pads, pooling.accumulator);
  } else {
    chain.value = tosa::MaxPool2dOp::create(
        chain.b, type, chain.value, kernel, stride, pads,
        pooling.ignoresNaN ? tosa::NanPropagationMode::IGNORE
                           : tosa::NanPropagationMode::PROPAGATE);
  }
}

static void emitTosa(FrontOpInterface op, const Geometry &geometry,
                     const TosaPooling &pooling) {
  IRBuilder b(op.getLoc(), op);
  Chain chain{b, op.getInput()};
  SmallVector<int64_t> shape = chain.getShape();
  if (geometry.axes.size() == 1)
    shape.insert(shape.begin() + geometry.dims.front(), 1);
  if (shape.size() == 3)
    shape.insert(shape.begin(), 1);
  chain.reshape(shape);
  if (op.getChannelsFirst())
    chain.transpose({0, 2, 3, 1});
  emitPooling(chain, pooling);
  if (op.getChannelsFirst())
    chain.transpose({0, 3, 1, 2});
  if (geometry.axes.size() != 2 || geometry.outputShape.size() != 4)
    chain.reshape(getStaticShape(geometry.outputShape));
  op->getResult(0).replaceAllUsesWith(
      castArray(b, chain.value, op->getResult(0).getType()));
  IRRewriter rewriter(b);
  eraseIfDead(rewriter, op);
}

namespace {
struct PoolToTosa : impl::PoolToTosaPassBase<PoolToTosa> {
  void runOnOperation() override {
    if (failed(inferShapes(getOperation(), /*refineFunctions=*/false)))
      return signalPassFailure();
    getOperation()->walk([&](Operation *op) {
      auto refuse = [&](const Twine &reason) {
        op->emitOpError("cannot be expressed in TOSA: ") << reason;
        signalPassFailure();
      };
      if (isa<CoreOpInterface>(op))
        refuse("there is no such op");
      if (isa<SpectralOpInterface>(op))
        refuse("only poolings with windows or bins are exported");
      auto front = dyn_cast<FrontOpInterface>(op);
      if (!front)
        return;
      Evaluator evaluator(op);
      FailureOr<Geometry> geometry = computeGeometry(front, evaluator);
      if (failed(geometry))
        return signalPassFailure();
      llvm::Expected<TosaPooling> pooling = readPooling(front, *geometry);
      if (!pooling)
        return refuse(toString(pooling.takeError()));
      emitTosa(front, *geometry, *pooling);
    });
    // Folding may have left constant shapes behind.
    getOperation()->walk([](ConstShapeOp shape) {
      if (shape.use_empty())
        shape.erase();
    });
  }
};
} // namespace

} // namespace mlir::pool
