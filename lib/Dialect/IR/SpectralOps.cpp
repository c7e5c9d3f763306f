// Verifiers and shape inference of the transforms and of spectral pooling.

#include "Dialect/IR/SpectralShapes.h"

#include "Dialect/IR/FrontGeometry.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

/// The sizes of `input`. For a complex input that leaves out the last
/// dimension, which holds the real and the imaginary part.
static FailureOr<Extents> readSizes(Evaluator &evaluator, Value input,
                                    bool isComplex, ArrayRef<int64_t> axes) {
  Extents sizes = evaluator.getDims(input);
  if (isComplex) {
    Int parts = sizes.empty() ? Int(0) : sizes.pop_back_val();
    if (failed(evaluator.require(
            parts.is(2), "complex",
            "an input whose last dimension has the static size 2, for "
            "the real and the imaginary part")))
      return failure();
  }
  auto rank = static_cast<int64_t>(sizes.size());
  for (int64_t axis : axes)
    if (failed(evaluator.require(
            axis >= 0 && axis < rank && llvm::count(axes, axis) == 1, "axes",
            "distinct axes of at least 0 and below {}, found {}",
            {rank, axis})) ||
        failed(evaluator.require(
            sizes[axis] >= 1, "input-size",
            "an input size of at least 1 on axis {}, found {}",
            {axis, sizes[axis]})) ||
        failed(evaluator.require(
            sizes[axis] <= kMaxExtent, "overflow",
            "an input size of at most 2^48 on axis {}, found {}",
            {axis, sizes[axis]})))
      return failure();
  return sizes;
}

static FailureOr<Extents> inferShape(Evaluator &evaluator, FftOp::Adaptor op) {
  FailureOr<Extents> sizes =
      readSizes(evaluator, op.getInput(), /*isComplex=*/true, op.getAxes());
  if (succeeded(sizes))
    sizes->push_back(2);
  return sizes;
}

static FailureOr<Extents> inferShape(Evaluator &evaluator, RfftOp::Adaptor op) {
  FailureOr<Extents> sizes =
      readSizes(evaluator, op.getInput(), /*isComplex=*/false, op.getAxes());
  if (failed(sizes))
    return failure();
  if (!op.getAxes().empty() && !op.getFull()) {
    Int &last = (*sizes)[op.getAxes().back()];
    last = last / 2 + 1;
  }
  sizes->push_back(2);
  return sizes;
}

static FailureOr<Extents> inferShape(Evaluator &evaluator,
                                     IrfftOp::Adaptor op) {
  FailureOr<Extents> sizes =
      readSizes(evaluator, op.getInput(), /*isComplex=*/true, op.getAxes());
  Extents size = evaluator.getExtents(op.getSize());
  if (failed(sizes) ||
      failed(evaluator.require(size.size() == 1, "shape-size",
                               "a size of 1 extent, found {}",
                               {static_cast<int64_t>(size.size())})) ||
      failed(evaluator.require(
          (size[0] >= 1) & (size[0] <= kMaxExtent), "output-size",
          "an output size from 1 to 2^48, found {}", size)))
    return failure();
  if (!op.getAxes().empty())
    (*sizes)[op.getAxes().back()] = size[0];
  return sizes;
}

template <typename Adaptor>
static FailureOr<Extents> inferShape(Evaluator &evaluator, Adaptor resampling) {
  FailureOr<Geometry> geometry =
      inferGeometry(evaluator, SizeOperands::from(resampling));
  if (failed(geometry))
    return failure();
  return geometry->outputShape;
}

FailureOr<Extents> computeShape(SpectralOpInterface op, Evaluator &evaluator) {
  FailureOr<Extents> shape =
      TypeSwitch<Operation *, FailureOr<Extents>>(op)
          .Case<FftOp, RfftOp, IrfftOp, SpectralPoolOp, SpectralPoolGradOp>(
              [&](auto typed) {
                return inferShape(evaluator,
                                  typename decltype(typed)::Adaptor(typed));
              });
  if (failed(shape) ||
      failed(joinResultShape(evaluator,
                             cast<ShapedType>(op->getResult(0).getType()),
                             getTransformedDims(op), *shape)))
    return failure();
  return shape;
}

SmallVector<int64_t> getTransformedDims(SpectralOpInterface op) {
  return TypeSwitch<Operation *, SmallVector<int64_t>>(op)
      .Case<FftOp, RfftOp, IrfftOp>(
          [](auto typed) { return llvm::to_vector(typed.getAxes()); })
      .Case<SpectralPoolOp, SpectralPoolGradOp>([](auto typed) {
        int64_t end =
            typed.getInput().getType().getRank() - !typed.getChannelsFirst();
        return llvm::to_vector(
            llvm::seq(end - typed.getSize().getType().getSize(), end));
      });
}

static LogicalResult verifySpectralOp(SpectralOpInterface op) {
  Type element = op.getInput().getType().getElementType();
  if (!isTransformable(element))
    return emitExpected(op, "element-type")
           << "elements of type f64, f32, f16 or bf16, found " << element;
  Evaluator evaluator(op);
  return success(succeeded(verifyAttributesAndResultType(op)) &&
                 succeeded(computeShape(op, evaluator)));
}

template <typename Adaptor>
static LogicalResult
inferOutput(std::optional<Location> location, Adaptor adaptor,
            SmallVectorImpl<ShapedTypeComponents> &shapes) {
  Evaluator evaluator(location);
  if (!isa<RankedTensorType>(adaptor.getInput().getType()))
    return emitOptionalError(location, "expected a ranked input");
  FailureOr<Extents> shape = inferShape(evaluator, adaptor);
  if (succeeded(shape))
    shapes.emplace_back(getStaticShape(*shape),
                        getElementTypeOrSelf(adaptor.getInput()));
  return shape;
}

#define POOL_DEFINE_SPECTRAL_OP(OpT)                                           \
  LogicalResult OpT::verify() { return verifySpectralOp(*this); }              \
  LogicalResult OpT::inferReturnTypeComponents(                                \
      MLIRContext *, std::optional<Location> location, Adaptor adaptor,        \
      SmallVectorImpl<ShapedTypeComponents> &shapes) {                         \
    return inferOutput(location, adaptor, shapes);                             \
  }
POOL_DEFINE_SPECTRAL_OP(FftOp)
POOL_DEFINE_SPECTRAL_OP(RfftOp)
POOL_DEFINE_SPECTRAL_OP(IrfftOp)
POOL_DEFINE_SPECTRAL_OP(SpectralPoolOp)
POOL_DEFINE_SPECTRAL_OP(SpectralPoolGradOp)
#undef POOL_DEFINE_SPECTRAL_OP

} // namespace mlir::pool
