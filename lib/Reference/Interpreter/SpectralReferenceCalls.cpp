#include "Reference/Interpreter/ReferenceCalls.h"

#include "Dialect/IR/SpectralShapes.h"
#include "Reference/Spectral.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

void interpret(SpectralOpInterface op, const reference::Array &input,
               const reference::Array &output) {
  reference::Spectrum values(input, isa<FftOp, IrfftOp>(op));
  SmallVector<int64_t> dims = getTransformedDims(op);
  double length = 1;
  for (int64_t dim : dims) {
    int64_t size = output.shape[dim];
    length *= isa<IrfftOp>(op) ? size : input.shape[dim];
    if (isa<IrfftOp>(op) && dim == dims.back())
      values.completeFrequencies(dim, size);
    if (isa<SpectralPoolOp, SpectralPoolGradOp>(op))
      values.resample(dim, size, isa<SpectralPoolGradOp>(op));
    else if (auto complex = dyn_cast<FftOp>(*op))
      values.transform(dim, complex.getInverse(), size);
    else
      values.transform(dim, /*inverse=*/isa<IrfftOp>(op), size);
  }
  Scaling scaling = TypeSwitch<Operation *, Scaling>(op)
                        .Case<FftOp, RfftOp, IrfftOp>(
                            [](auto typed) { return typed.getScaling(); })
                        .Default(Scaling::None);
  double divisor = scaling == Scaling::Root ? std::sqrt(length) : length;
  values.write(output, isa<FftOp, RfftOp>(op),
               scaling == Scaling::None ? 1 : 1 / divisor);
}

} // namespace mlir::pool
