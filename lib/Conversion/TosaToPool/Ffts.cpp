// Converts `tosa.fft2d` and `tosa.rfft2d` to `pool.fft` and `pool.rfft`.
//
// TOSA keeps the real and the imaginary parts in two tensors, whereas the pool
// dialect has them in a last dimension of size 2. So elementwise linalg ops
// interleave the parts before the transform, and separate them after it. TOSA
// scales in neither direction.

#include "Conversion/TosaToPool/Ffts.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/SpectralShapes.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/EmittedOps.h"
#include "Dialect/Utils/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::pool {

/// TOSA's tensors are (batch, height, width), and it transforms the last two.
static constexpr int64_t kTransformedAxes[] = {1, 2};
/// The dimension that holds the two parts of a complex number.
static constexpr unsigned kPartsDim = 3;

/// Refuses a transform that `--pool-to-core` could not compile.
static llvm::Error checkTransform(Operation *op) {
  Type element = getElementTypeOrSelf(op->getOperand(0));
  auto isSupported = [&](Type type) {
    return isa<RankedTensorType>(type) && getElementTypeOrSelf(type) == element;
  };
  if (!isTransformable(element) ||
      !llvm::all_of(op->getOperandTypes(), isSupported) ||
      !llvm::all_of(op->getResultTypes(), isSupported))
    return llvm::createStringError(
        "its tensors are not all ranked, and of f64, f32, f16 or bf16");
  auto input = cast<ShapedType>(op->getOperand(0).getType());
  for (int64_t axis : kTransformedAxes)
    if (int64_t length = input.getDimSize(axis);
        length < 1 || length > kMaxTransformLength)
      return llvm::createStringError(
          "its height or its width is not a constant from 1 to 2^24");
  return llvm::Error::success();
}

/// Emits the complex transform. `shape` is that of its operand and its result.
static Value emitSpectrum(IRBuilder &b, tosa::FFT2dOp op, Extents &shape) {
  auto pickPart = [&](ValueRange parts) {
    Bool isReal = Int(b, linalg::IndexOp::create(b, kPartsDim)) == 0;
    return arith::SelectOp::create(b, isReal.get(b), parts[0], parts[1]);
  };
  AffineMap withoutParts =
      b.getMultiDimIdentityMap(kPartsDim + 1).dropResult(kPartsDim);
  Value input = emitGather(b, op.getOperands(), withoutParts, shape, pickPart);
  return FftOp::create(b, input.getType(), input, kTransformedAxes,
                       Scaling::None, op.getInverse());
}

/// Emits the real transform. It keeps only half of the frequencies along the
/// width, and `shape` is changed to match.
static Value emitSpectrum(IRBuilder &b, tosa::RFFT2dOp op, Extents &shape) {
  Int &width = shape[kTransformedAxes[1]];
  width = width / 2 + 1;
  Value input = op->getOperand(0);
  auto type =
      RankedTensorType::get(getStaticShape(shape), getElementTypeOrSelf(input));
  return RfftOp::create(b, type, input, kTransformedAxes, Scaling::None,
                        /*full=*/false);
}

/// Copies the real parts (`part` is 0) or the imaginary parts (1) of `spectrum`
/// to a tensor of `shape`.
static Value extractPart(IRBuilder &b, Value spectrum, ArrayRef<Int> shape,
                         int64_t part) {
  AffineMap map = b.getMultiDimIdentityMap(kPartsDim).insertResult(
      b.getAffineConstantExpr(part), kPartsDim);
  return emitGather(b, spectrum, map, shape,
                    [](ValueRange elements) { return elements[0]; });
}

namespace {
template <typename TosaOp>
struct ImportTosaFft : OpRewritePattern<TosaOp> {
  using OpRewritePattern<TosaOp>::OpRewritePattern;

  LogicalResult matchAndRewrite(TosaOp op,
                                PatternRewriter &rewriter) const override {
    if (llvm::Error error = checkTransform(op))
      return notifyMatchFailure(rewriter, op, std::move(error));
    IRBuilder b = getBuilderBefore(rewriter, op);
    EmittedOps emitted(b);
    Extents shape = Evaluator(op, &b).getDims(op->getOperand(0));
    shape.push_back(2);
    Value spectrum = emitSpectrum(b, op, shape);
    shape.pop_back();

    SmallVector<Value> parts;
    for (OpResult result : op->getResults()) {
      Value part = extractPart(b, spectrum, shape, result.getResultNumber());
      parts.push_back(castArray(b, part, result.getType()));
    }
    emitted.sort(parts);
    rewriter.replaceOp(op, parts);
    return success();
  }
};
} // namespace

void populateTosaFftPatterns(RewritePatternSet &patterns) {
  patterns.add<ImportTosaFft<tosa::FFT2dOp>, ImportTosaFft<tosa::RFFT2dOp>>(
      patterns.getContext());
}

} // namespace mlir::pool
