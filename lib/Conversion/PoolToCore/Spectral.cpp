// Converts a spectral op to a sequence of `pool.fourier` ops, each of which
// transforms or resamples one dimension.

#include "Conversion/PoolToCore/Patterns.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/SpectralShapes.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

namespace mlir::pool {

namespace {
/// One `pool.fourier`.
struct FourierStep {
  FourierKind kind;
  int64_t dim;
  double scale = 1;
};
using FourierSteps = SmallVector<FourierStep>;

/// Lists the steps of a spectral op.
struct StepPlanner {
  /// The dimensions that the op transforms.
  SmallVector<int64_t> dims;
  ArrayRef<int64_t> inputShape, resultShape;

  FourierSteps plan(FftOp op) const {
    FourierKind kind =
        op.getInverse() ? FourierKind::Inverse : FourierKind::Forward;
    return withScaling(planComplex(kind, dims), op.getScaling(), inputShape);
  }

  FourierSteps plan(RfftOp op) const {
    FourierSteps steps = {{FourierKind::FromReal, dims.back()}};
    steps.append(planComplex(FourierKind::Forward, ArrayRef(dims).drop_back()));
    return withScaling(steps, op.getScaling(), inputShape);
  }

  FourierSteps plan(IrfftOp op) const {
    FourierSteps steps =
        planComplex(FourierKind::Inverse, ArrayRef(dims).drop_back());
    steps.push_back({FourierKind::ToReal, dims.back()});
    return withScaling(steps, op.getScaling(), resultShape);
  }

  FourierSteps plan(SpectralPoolOp) const {
    return planResampling(FourierKind::Resample, inputShape);
  }

  FourierSteps plan(SpectralPoolGradOp) const {
    return planResampling(FourierKind::ResampleTransposed, resultShape);
  }

  /// A complex transform of each of `complexDims`. One of length 1 would change
  /// nothing, and is left out.
  FourierSteps planComplex(FourierKind kind,
                           ArrayRef<int64_t> complexDims) const {
    FourierSteps steps;
    for (int64_t dim : llvm::reverse(complexDims))
      if (inputShape[dim] > 1)
        steps.push_back({kind, dim});
    return steps;
  }

  /// Lets the last step apply the scaling of the whole transform, whose length
  /// on each dimension is in `lengths`.
  FourierSteps withScaling(FourierSteps steps, Scaling scaling,
                           ArrayRef<int64_t> lengths) const {
    double length = 1;
    for (int64_t dim : dims)
      length *= lengths[dim];
    if (scaling != Scaling::None && !steps.empty())
      steps.back().scale =
          1 / (scaling == Scaling::Root ? std::sqrt(length) : length);
    return steps;
  }

  /// A step for each dimension whose size changes, which divides by that
  /// dimension's entry in `divisors`.
  ///
  /// A step on an inner dimension is the slowest, so it should see the smallest
  /// tensor. Hence the dimensions that shrink go first, from the outermost, and
  /// those that grow go last, from the innermost.
  FourierSteps planResampling(FourierKind kind,
                              ArrayRef<int64_t> divisors) const {
    FourierSteps steps;
    for (int64_t dim : dims)
      if (resultShape[dim] < inputShape[dim])
        steps.push_back({kind, dim, 1.0 / divisors[dim]});
    for (int64_t dim : llvm::reverse(dims))
      if (resultShape[dim] > inputShape[dim])
        steps.push_back({kind, dim, 1.0 / divisors[dim]});
    return steps;
  }
};
} // namespace

/// Applies `steps` to `input`. Only the last step rounds to a float narrower
/// than f32. A complex transform of an intermediate tensor works in place.
static Value emitSteps(IRBuilder &b, Evaluator &evaluator,
                       ArrayRef<FourierStep> steps, Value input,
                       ArrayRef<Int> resultShape) {
  Type element = getElementTypeOrSelf(input);
  Type intermediate = element.isF64() ? element : b.getF32Type();
  Extents shape = evaluator.getDims(input);
  Value value = input;
  for (const FourierStep &step : steps) {
    Type type = &step == &steps.back() ? element : intermediate;
    shape[step.dim] = resultShape[step.dim];
    // A complex tensor has a last dimension for its two parts.
    if (step.kind == FourierKind::FromReal)
      shape.push_back(2);
    if (step.kind == FourierKind::ToReal)
      shape.pop_back();
    bool isInPlace = value != input && type == intermediate &&
                     (step.kind == FourierKind::Forward ||
                      step.kind == FourierKind::Inverse);
    Value output = isInPlace ? value : createEmpty(b, shape, type);
    value = FourierOp::create(b, output.getType(), isInPlace ? Value() : value,
                              output, step.kind, step.dim, APFloat(step.scale))
                .getResult(0);
  }
  return value;
}

/// Emits an `rfft` over no axes, which gives each element an imaginary part of
/// 0. `shape` is that of the complex result.
static Value addImaginaryParts(IRBuilder &b, Value input, ArrayRef<Int> shape) {
  unsigned partsDim = shape.size() - 1;
  AffineMap map = b.getMultiDimIdentityMap(shape.size()).dropResult(partsDim);
  return emitGather(b, input, map, shape, [&](ValueRange real) -> Value {
    Bool isReal = Int(b, linalg::IndexOp::create(b, partsDim)) == 0;
    Value zero = createFloatSplat(b, real[0].getType(), 0);
    return arith::SelectOp::create(b, isReal.get(b), real[0], zero);
  });
}

/// Emits an `irfft` over no axes, which keeps the real part of each element.
/// `shape` is that of the real result.
static Value dropImaginaryParts(IRBuilder &b, Value input,
                                ArrayRef<Int> shape) {
  AffineMap map = b.getMultiDimIdentityMap(shape.size())
                      .insertResult(b.getAffineConstantExpr(0), shape.size());
  return emitGather(b, input, map, shape,
                    [](ValueRange real) { return real[0]; });
}

/// Emits the result of `op`, which has `shape`.
static Value emitSpectralOp(IRBuilder &b, SpectralOpInterface op,
                            ArrayRef<Int> shape) {
  SmallVector<int64_t> resultShape = getStaticShape(shape);
  StepPlanner planner{getTransformedDims(op),
                      op.getInput().getType().getShape(), resultShape};
  if (planner.dims.empty() && isa<RfftOp>(op))
    return addImaginaryParts(b, op.getInput(), shape);
  if (planner.dims.empty() && isa<IrfftOp>(op))
    return dropImaginaryParts(b, op.getInput(), shape);
  FourierSteps steps =
      TypeSwitch<Operation *, FourierSteps>(op)
          .Case<FftOp, RfftOp, IrfftOp, SpectralPoolOp, SpectralPoolGradOp>(
              [&](auto typed) { return planner.plan(typed); });
  Evaluator evaluator(op, &b);
  return emitSteps(b, evaluator, steps, op.getInput(), shape);
}

/// The back ends choose an algorithm and build its tables at compile time, so
/// each transformed dimension needs a static, bounded length.
static LogicalResult checkLengths(SpectralOpInterface op,
                                  ArrayRef<Int> resultShape) {
  for (int64_t dim : getTransformedDims(op))
    for (int64_t length : {op.getInput().getType().getDimSize(dim),
                           resultShape[dim].constantOr(ShapedType::kDynamic)}) {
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
  return success();
}

LogicalResult
ConvertSpectralOp::matchAndRewrite(SpectralOpInterface op,
                                   PatternRewriter &rewriter) const {
  IRBuilder b = getBuilderBefore(rewriter, op);
  EmittedOps emitted(b);
  Evaluator evaluator(op, &b);
  FailureOr<Extents> shape;
  if (llvm::Error error = tryToEmit(b, [&] {
        shape = computeShape(op, evaluator);
        return failed(shape) ? failure() : checkLengths(op, *shape);
      }))
    return notifyMatchFailure(rewriter, op, std::move(error));
  Value result = emitSpectralOp(b, op, *shape);
  emitted.sort(result);
  rewriter.replaceOp(op, castArray(b, result, op->getResult(0).getType()));
  return success();
}

} // namespace mlir::pool
