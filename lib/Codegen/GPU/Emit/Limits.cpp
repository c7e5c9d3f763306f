#include "Codegen/GPU/Emit/Limits.h"

namespace mlir::pool::shader {

/// The largest pad, stride, dilation or dilated window. The position of a tap
/// is a sum of a few of these and a size, and must fit in 32 bits.
static constexpr int64_t kMaxGpuExtent = 1 << 28;
/// The lowest limit that a known device has on the loop iterations of a thread.
static constexpr int64_t kLowestLoopLimit = 65535;

/// Requires the product of `factors` to be at most `kMaxElements`.
static LogicalResult checkCount(Evaluator &evaluator, ArrayRef<Int> factors,
                                const Twine &what) {
  // The constant factors must also pass by themselves, even if a dynamic one
  // may be 0, because their product becomes a 32-bit constant in the kernel.
  int64_t constantPart = 1;
  for (Int factor : factors)
    if (llvm::MulOverflow(constantPart, factor.constantOr(1), constantPart))
      constantPart = INT64_MAX;
  for (Int count : {Int(constantPart), product(factors)})
    if (failed(evaluator.require(count <= kMaxElements, "gpu-limit",
                                 "at most 2^30 " + what + " on a GPU, found {}",
                                 count)))
      return failure();
  return success();
}

LogicalResult checkArrayLimits(IRBuilder &b, Operation *op) {
  Evaluator evaluator(op, &b);
  for (Value operand : op->getOperands())
    if (isa<MemRefType>(operand.getType()) &&
        failed(checkCount(evaluator, evaluator.getDims(operand),
                          "elements in an array")))
      return failure();
  return success();
}

static LogicalResult checkAxisLimits(Evaluator &evaluator,
                                     const AxisGeometry &axis) {
  // The start of a bin is its number times the input size, over the output
  // size.
  if (axis.bins) {
    TilePlace place = axis.getPlace();
    return checkCount(evaluator, {place.wholeInput, place.wholeOutput},
                      "for an input size times a number of bins");
  }
  for (Int extent : {axis.padLow, axis.padHigh, axis.stride, axis.dilation,
                     axis.window, axis.getExtent()})
    if (failed(evaluator.require(extent <= kMaxGpuExtent, "gpu-limit",
                                 "pads, strides, dilations and dilated windows "
                                 "of at most 2^28 on a GPU, found {}",
                                 extent)))
      return failure();
  return success();
}

LogicalResult checkWindowLimits(Evaluator &evaluator,
                                ArrayRef<AxisGeometry> axes) {
  Extents plane, window;
  for (const AxisGeometry &axis : axes) {
    if (failed(checkAxisLimits(evaluator, axis)))
      return failure();
    plane.push_back(axis.getPlace().wholeInput);
    window.push_back(axis.window);
  }
  if (failed(checkCount(evaluator, plane, "elements in a plane")))
    return failure();
  return checkCount(evaluator, window, "taps in a window");
}

bool isWithinEveryLoopLimit(Int loopSteps) {
  return (loopSteps <= kLowestLoopLimit).isTrue();
}

void checkLoopSteps(IRBuilder &b, Int loopSteps) {
  if (isWithinEveryLoopLimit(loopSteps))
    return;
  Int limit(b, MaxLoopStepsOp::create(b));
  Value fits = (loopSteps <= limit).get(b);
  Value numbers[] = {loopSteps.getAs(b, b.getI64Type()),
                     limit.getAs(b, b.getI64Type())};
  CheckOp::create(
      b, fits,
      "a thread may need {} loop iterations, but the device stops after {}",
      ArrayRef(numbers));
}

} // namespace mlir::pool::shader
