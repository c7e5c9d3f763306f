// What TOSA's FFT2D and RFFT2D demand, beyond the verifier.

#include "Validation/TosaRules.h"

#include "Dialect/IR/SpectralShapes.h"
#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

using llvm::formatv;

static void checkFeatures(SpectralOpInterface op, ReportViolation report) {
  auto lacks = [&](bool isUsed, const Twine &feature) {
    if (isUsed)
      report("[tosa-feature] TOSA has no " + feature);
  };
  RankedTensorType type = op.getInput().getType();
  auto real = dyn_cast<RfftOp>(*op);
  SmallVector<int64_t> axes = getTransformedDims(op);
  if (!real)
    llvm::sort(axes);
  lacks(!type.getElementType().isF32(),
        formatv("transform of {0}", type.getElementType()));
  lacks(type.getRank() != (real ? 3 : 4) || axes != SmallVector<int64_t>{1, 2},
        "transform other than over axes [1, 2] of three");
  lacks((real ? real.getScaling() : cast<FftOp>(*op).getScaling()) !=
            Scaling::None,
        "scaling");
  lacks(real && real.getFull(), "full rfft");
}

/// Checks a transform over `axes` of real numbers of the type `input`. Complex
/// numbers count as their real parts alone, since TOSA has a tensor for each
/// part, and its limit is on each.
static void checkSizes(RankedTensorType input, ArrayRef<int64_t> axes,
                       tosa::TargetEnvAttr target, ReportViolation report) {
  checkIsEnabled({tosa::Profile::pro_fp, tosa::Extension::fft, {}},
                 input.getElementType(), target, report);
  if (!input.hasStaticShape())
    requireVersion11("dynamic sizes", target, report);
  tosa::TosaLevel level = getLevel(target);
  if (llvm::is_contained(input.getShape(), 0))
    report("[tosa-empty] expected sizes of at least 1, found 0");
  for (int64_t axis : axes) {
    int64_t length = input.getDimSize(axis);
    if (input.isDynamicDim(axis))
      continue;
    if (!llvm::isPowerOf2_64(length))
      report(formatv(
          "[tosa-power-of-two] expected a power of two on axis {0}, found {1}",
          axis, length));
    if (length > level.MAX_KERNEL)
      report(formatv("[tosa-level] failed level check: length <= MAX_KERNEL "
                     "({0}), got {1} on axis {2}",
                     level.MAX_KERNEL, length, axis));
  }
  // The results need no check, since none is larger than the input.
  checkTensorLevel(input, "operand", level, report);
}

void checkTosaTransform(Operation *op, tosa::TargetEnvAttr target,
                        ReportViolation report) {
  auto input = cast<TensorType>(op->getOperand(0).getType());
  if (auto spectral = dyn_cast<SpectralOpInterface>(op)) {
    if (!isa<FftOp, RfftOp>(op))
      return report("[tosa-feature] TOSA has no such op");
    checkFeatures(spectral, report);
    return checkSizes(input.clone(input.getShape().drop_back(isa<FftOp>(op))),
                      getTransformedDims(spectral), target, report);
  }
  if (!input.getElementType().isF32())
    return report(formatv("[tosa-feature] TOSA has no transform of {0}",
                          input.getElementType()));
  if (!input.hasRank())
    return checkTensorLevel(input, "operand", getLevel(target), report);
  checkSizes(cast<RankedTensorType>(input), {1, 2}, target, report);
}

} // namespace mlir::pool
