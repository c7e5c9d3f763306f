#include "Codegen/GPU/Schedule/Problem.h"

namespace mlir::pool::shader {

/// A larger window, stride or dilation is treated like a dynamic one.
static constexpr int64_t kMaxConstantWindow = 1 << 16;

Problem::Problem(ReduceWindowOp op, Nest nest)
    : op(op), target(GpuTarget::lookUp(op)), nest(std::move(nest)),
      typical(this->nest.withTypicalSizes()) {
  auto asFloat = [](Int size) { return static_cast<double>(toInteger(size)); };
  outputs = asFloat(typical.channels);
  for (const Axis &axis : typical.axes) {
    taps *= asFloat(min(axis.window, axis.input));
    outputs *= asFloat(axis.output);
    if (!axis.bins)
      overlap *= asFloat(min(ceilDiv(axis.window, axis.stride), axis.output));
  }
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

} // namespace mlir::pool::shader
