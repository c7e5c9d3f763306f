#include "Codegen/GPU/Schedule/Problem.h"

#include "Codegen/GPU/Emit/Blocks.h"
#include "Codegen/GPU/Emit/DeviceArray.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::shader {

/// A larger window, stride or dilation is treated like a dynamic one.
static constexpr int64_t kMaxConstantWindow = 1 << 16;
/// The taps that a global pooling of a dynamic size is assumed to have. A
/// schedule for long windows loses little on short ones, but not the reverse.
static constexpr int64_t kTypicalGlobalTaps = 1024;

static Nest getTypicalNest(const Nest &nest) {
  Nest typical = nest.withTypicalSizes();
  const Axis *real = llvm::find_if(nest.axes, [](const Axis &axis) {
    return axis.pooled && axis.output.is(1) && !axis.window.getConstant();
  });
  if (real != nest.axes.end()) {
    Axis &axis = typical.axes[real - nest.axes.begin()];
    axis.output = 1;
    axis.input = axis.window = real->input.constantOr(kTypicalGlobalTaps);
  }
  return typical;
}

Problem::Problem(ReduceWindowOp op, Nest nest, const GpuTarget &target)
    : op(op), target(target), nest(std::move(nest)),
      typical(getTypicalNest(this->nest)),
      inputBytes(getBytes(getElementTypeOrSelf(op.getInput()))),
      outputBytes(getBytes(getElementTypeOrSelf(op.getOutput()))) {
  for (const Axis &axis : typical.axes)
    taps *= toFloat(min(axis.window, axis.input));
}

double Problem::count(Int AxisGeometry::*size) const {
  double elements = toFloat(typical.channels);
  for (const Axis &axis : typical.axes)
    elements *= toFloat(axis.*size);
  return elements;
}

double Problem::countBlocks(const Schedule &schedule) const {
  double blocks = 1;
  for (Int onAxis : Blocks(typical, schedule).countOnEachAxis())
    blocks *= toFloat(onAxis);
  return blocks;
}

int64_t Problem::countColumnsPerLoad(ArrayRef<Int> alignments) const {
  if (!nest.channels.is(1) || !nest.columns().inputStrides[0].is(1))
    return 1;
  return chooseUnit(getElementTypeOrSelf(op.getInput()), alignments);
}

int64_t coverWithPowerOfTwo(Int size, int64_t most) {
  return std::min(static_cast<int64_t>(llvm::PowerOf2Ceil(toInteger(size))),
                  most);
}

bool hasConstantWindow(const Axis &axis) {
  auto isSmallConstant = [](Int size) {
    return size.getConstant() && toInteger(size) <= kMaxConstantWindow;
  };
  return !axis.bins && isSmallConstant(axis.window) &&
         toInteger(axis.window) > 0 && isSmallConstant(axis.stride) &&
         isSmallConstant(axis.dilation);
}

bool hasSlidingDepth(const Nest &nest) {
  return !nest.outerAxes().empty() && nest.outerAxes().back().pooled &&
         hasConstantWindow(nest.outerAxes().back());
}

SmallVector<int64_t> Problem::listDepths() const {
  SmallVector<int64_t> depths = {1};
  if (!hasSlidingDepth(nest))
    return depths;
  const Axis &axis = typical.outerAxes().back();
  for (int64_t depth : {2, 3, 4, 8})
    if ((axis.stride < axis.getExtent()).isTrue() &&
        depth <= toInteger(axis.output))
      depths.push_back(depth);
  return depths;
}

double Problem::countSlices(const Schedule &schedule) const {
  double slices = 1;
  for (const Axis &axis : typical.outerAxes())
    slices *= toFloat(&axis == &typical.outerAxes().back() && schedule.depth > 1
                          ? axis.countInputsOf(schedule.depth)
                          : min(axis.window, axis.input));
  return slices;
}

} // namespace mlir::pool::shader
