#include "Conversion/PoolToCore/SpreadWindows.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/GatherLimits.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

namespace mlir::pool {

/// The most windows that may cover an element. A gather loads from each, where
/// the passes load from only those along one axis, but go through memory.
static constexpr int64_t kMostOverlap = 64;

std::optional<Axes> getConstantWindows(ArrayRef<AxisGeometry> axes) {
  Axes windows;
  for (const AxisGeometry &given : axes) {
    AxisGeometry axis = given.getEvenBinsAsWindow().value_or(given);
    if (axis.bins || axis.tile ||
        !areConstant({axis.window, axis.stride, axis.dilation, axis.padLow,
                      axis.padHigh}) ||
        axis.window.is(0))
      return std::nullopt;
    windows.push_back(axis);
  }
  return windows;
}

/// The most terms that a thread may add up again for each output of the
/// gradient of an Lp norm. Beyond that, it is faster to pool once, in a launch
/// before.
static constexpr int64_t kMostRepeatedTerms = 128;

/// The windows that cover an element, or some number over `kMostOverlap`.
static Int countOverlap(ArrayRef<AxisGeometry> axes) {
  Int overlap = 1;
  for (const AxisGeometry &axis : axes)
    if (!axis.output.is(1))
      overlap = overlap *
                min(ceilDiv(axis.getExtent(), axis.stride), kMostOverlap + 1);
  return overlap;
}

bool hasLittleOverlap(ArrayRef<AxisGeometry> axes) {
  return axes.size() == 1 || (countOverlap(axes) <= kMostOverlap).isTrue();
}

bool isQuickToGatherOnCpu(ArrayRef<AxisGeometry> axes, Int channels) {
  // A scatter takes as long for a vector as a gather from this many windows.
  constexpr int64_t kMostCpuOverlap = 32;
  bool fillsVectors = (axes.back().stride <= kMostInterleavedStride).isTrue() ||
                      (channels > kMostInterleavedChannels).isTrue();
  return fillsVectors && (countOverlap(axes) <= kMostCpuOverlap).isTrue() &&
         llvm::all_of(axes, [](const AxisGeometry &axis) {
           return !axis.output.is(1) ||
                  (axis.getExtent() <= axis.stride).isTrue();
         });
}

bool isCheapToPoolAgain(ArrayRef<AxisGeometry> axes, double p) {
  // Any other power takes about a hundred instructions for each term.
  if (p != std::floor(p))
    return false;
  Int terms = countOverlap(axes);
  for (const AxisGeometry &axis : axes)
    terms = terms * min(axis.window, kMostRepeatedTerms + 1);
  return (terms <= kMostRepeatedTerms).isTrue();
}

/// The geometry of `op` if it is a pooling whose indices are taps of their own
/// windows. The patterns may or may not have converted it yet.
static FailureOr<Geometry> getGeometryOfMaximum(Operation *op) {
  Evaluator evaluator;
  if (isa<MaxPoolOp, MinPoolOp, MaxPoolToSizeOp>(op))
    return computeGeometry(cast<FrontOpInterface>(op), evaluator);
  auto core = dyn_cast<ReduceWindowOp>(op);
  if (!core || core.getAccumulate() || core.getPadValue())
    return failure();
  return core.getGeometry(evaluator);
}

std::optional<Axes> findWindowsOfIndices(Value indices,
                                         const Geometry &gradient) {
  while (auto cast = indices.getDefiningOp<tensor::CastOp>())
    indices = cast.getSource();
  auto result = dyn_cast<OpResult>(indices);
  if (!result || result.getResultNumber() != 1)
    return std::nullopt;
  FailureOr<Geometry> forward = getGeometryOfMaximum(result.getOwner());
  if (failed(forward) || forward->dims != gradient.dims)
    return std::nullopt;
  for (auto [dim, axis] : llvm::zip_equal(forward->dims, forward->axes))
    if (!axis.input.getConstant() ||
        axis.input.getConstant() != gradient.outputShape[dim].getConstant())
      return std::nullopt;
  return getConstantWindows(forward->axes);
}

SpreadWindowsOp createSpreadWindows(IRBuilder &b, Value input, Value indices,
                                    Value output, ArrayRef<int64_t> dims,
                                    ArrayRef<AxisGeometry> axes) {
  SmallVector<int64_t> window, strides, dilations, pads;
  for (const AxisGeometry &axis : axes) {
    window.push_back(*axis.window.getConstant());
    strides.push_back(*axis.stride.getConstant());
    dilations.push_back(*axis.dilation.getConstant());
    pads.append({*axis.padLow.getConstant(), *axis.padHigh.getConstant()});
  }
  return SpreadWindowsOp::create(
      b, output.getType(), input, indices, /*point=*/Value(), output, dims,
      window, strides, dilations, pads,
      llvm::any_of(axes, std::mem_fn(&AxisGeometry::overhang)),
      /*count_include_pad=*/false, /*divisor=*/IntegerAttr(),
      /*p=*/FloatAttr());
}

} // namespace mlir::pool
