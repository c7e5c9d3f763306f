// What TOSA's FFT2D and RFFT2D demand, beyond the verifier.

#include "Dialect/Transforms/TosaRules.h"

#include "Dialect/IR/SpectralShapes.h"
#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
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

void checkTosaTransform(SpectralOpInterface op, tosa::TargetEnvAttr target,
                        ReportViolation report) {
  if (!isa<FftOp, RfftOp>(op))
    return report("[tosa-feature] TOSA has no such op");
  checkFeatures(op, report);
  RankedTensorType input = op.getInput().getType();
  checkIsEnabled({tosa::Profile::pro_fp, tosa::Extension::fft, {}},
                 input.getElementType(), target, report);
  if (!input.hasStaticShape() &&
      target.getSpecificationVersion() == tosa::SpecificationVersion::V_1_0)
    report("[tosa-version] requires specification version 1.1.draft for its "
           "dynamic sizes, but the target has 1.0");
  tosa::TosaLevel level = getLevel(target);
  if (llvm::is_contained(input.getShape(), 0))
    report("[tosa-empty] expected sizes of at least 1, found 0");
  for (int64_t axis : getTransformedDims(op)) {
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
  // In TOSA, the real and the imaginary parts are two tensors, and the limit is
  // on each. The results need no check, since none is larger than the input.
  checkTensorLevel(input.clone(input.getShape().drop_back(isa<FftOp>(op))),
                   "operand", level, report);
}

} // namespace mlir::pool
