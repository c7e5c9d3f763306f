#include "Conversion/PoolToCore/SpectralToCore.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/SpectralShapes.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

namespace {
struct Step {
  FourierKind kind;
  int64_t dim;
  double scale = 1;
};
using Steps = SmallVector<Step>;

/// Says which steps take the sizes `from` to `to`.
struct Planner {
  SmallVector<int64_t> dims;
  ArrayRef<int64_t> from, to;

  /// `realDim` is the axis of the step that reads or writes real numbers.
  Steps planComplex(FourierKind kind,
                    std::optional<int64_t> realDim = std::nullopt) const {
    Steps steps;
    for (int64_t dim : llvm::reverse(dims))
      if (dim != realDim && from[dim] > 1)
        steps.push_back({kind, dim});
    return steps;
  }

  Steps scaleLast(Steps steps, Scaling scaling,
                  ArrayRef<int64_t> lengths) const {
    double length = 1;
    for (int64_t dim : dims)
      length *= lengths[dim];
    if (scaling != Scaling::None && !steps.empty())
      steps.back().scale =
          1 / (scaling == Scaling::Root ? std::sqrt(length) : length);
    return steps;
  }

  Steps plan(FftOp op) const {
    FourierKind kind =
        op.getInverse() ? FourierKind::Inverse : FourierKind::Forward;
    return scaleLast(planComplex(kind), op.getScaling(), from);
  }

  Steps plan(RfftOp op) const {
    Steps steps = planComplex(FourierKind::Forward, dims.back());
    steps.insert(steps.begin(), {FourierKind::FromReal, dims.back()});
    return scaleLast(steps, op.getScaling(), from);
  }

  Steps plan(IrfftOp op) const {
    Steps steps = planComplex(FourierKind::Inverse, dims.back());
    steps.push_back({FourierKind::ToReal, dims.back()});
    return scaleLast(steps, op.getScaling(), to);
  }

  Steps plan(SpectralPoolOp) const {
    return planResampling(FourierKind::Resample, from);
  }
  Steps plan(SpectralPoolGradOp) const {
    return planResampling(FourierKind::ResampleTransposed, to);
  }

  /// Inner axes are the slowest to do, so they go while the array is small.
  Steps planResampling(FourierKind kind, ArrayRef<int64_t> divisors) const {
    Steps steps;
    for (int64_t dim : dims)
      if (to[dim] < from[dim])
        steps.push_back({kind, dim, 1.0 / divisors[dim]});
    for (int64_t dim : llvm::reverse(dims))
      if (to[dim] > from[dim])
        steps.push_back({kind, dim, 1.0 / divisors[dim]});
    return steps;
  }
};
} // namespace

/// Values between the steps have f32 at least.
static Value emitSteps(IRBuilder &b, Evaluator &evaluator, ArrayRef<Step> steps,
                       Value input, ArrayRef<Int> resultShape) {
  Type element = getElementTypeOrSelf(input);
  Type wide = element.isF64() ? element : b.getF32Type();
  Extents shape = evaluator.getDims(input);
  Value value = input;
  for (const Step &step : steps) {
    Type type = &step == &steps.back() ? element : wide;
    shape[step.dim] = resultShape[step.dim];
    if (step.kind == FourierKind::FromReal)
      shape.push_back(2);
    if (step.kind == FourierKind::ToReal)
      shape.pop_back();
    bool isInPlace = value != input && type == wide &&
                     (step.kind == FourierKind::Forward ||
                      step.kind == FourierKind::Inverse);
    Value output = isInPlace ? value : createEmpty(b, shape, type);
    value = FourierOp::create(b, output.getType(), isInPlace ? Value() : value,
                              output, step.kind, step.dim, APFloat(step.scale))
                .getResult(0);
  }
  return value;
}

/// What a real transform over no axes leaves: it adds or drops the imaginary
/// parts.
static Value copyRealParts(IRBuilder &b, Value input, ArrayRef<Int> shape,
                           bool toComplex) {
  Type element = getElementTypeOrSelf(input);
  auto rank = static_cast<unsigned>(shape.size());
  AffineMap all = b.getMultiDimIdentityMap(rank);
  AffineMap source = toComplex
                         ? all.dropResult(rank - 1)
                         : all.insertResult(b.getAffineConstantExpr(0), rank);
  return emitGather(b, input, source, shape, [&](ValueRange parts) -> Value {
    if (!toComplex)
      return parts[0];
    Bool isReal = Int(b, linalg::IndexOp::create(b, rank - 1)) == 0;
    return arith::SelectOp::create(b, isReal.get(b), parts[0],
                                   createFloatSplat(b, element, 0));
  });
}

LogicalResult convert(SpectralOpInterface op) {
  IRBuilder b(op.getLoc(), op);
  Evaluator evaluator(op, &b);
  FailureOr<Extents> shape = computeShape(op, evaluator);
  if (failed(shape))
    return failure();
  SmallVector<int64_t> to = getStaticShape(*shape);
  Planner planner{getTransformedDims(op), op.getInput().getType().getShape(),
                  to};
  for (int64_t dim : planner.dims)
    for (int64_t length : {planner.from[dim], to[dim]}) {
      if (ShapedType::isDynamic(length))
        return emitExpected(op, "transform-length")
               << "lengths that are known at compile time, found a dynamic one "
                  "on axis "
               << dim;
      if (length > kMaxTransformLength)
        return emitExpected(op, "transform-length")
               << "lengths of at most 2^24, found " << length << " on axis "
               << dim;
    }

  Value result;
  if (planner.dims.empty() && !isa<FftOp>(op)) {
    result = copyRealParts(b, op.getInput(), *shape, isa<RfftOp>(op));
  } else {
    Steps steps =
        TypeSwitch<Operation *, Steps>(op)
            .Case<FftOp, RfftOp, IrfftOp, SpectralPoolOp, SpectralPoolGradOp>(
                [&](auto typed) { return planner.plan(typed); });
    result = emitSteps(b, evaluator, steps, op.getInput(), *shape);
  }
  op->getResult(0).replaceAllUsesWith(
      castArray(b, result, op->getResult(0).getType()));
  op.erase();
  return success();
}

} // namespace mlir::pool
