// The error bounds of the front ops and the spectral ops. The bound of one
// element is its *doubt*, which Scalar.h defines.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_FRONTBOUNDS_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_FRONTBOUNDS_H

#include "Reference/Interpreter/Frame.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::interpreter {

/// Gives each element of `results` its error bound. `results` must already hold
/// the values that the reference loops computed for `op`.
void boundFrontOp(Frame &frame, Operation *op, ArrayRef<View> operands,
                  ArrayRef<View> results);
/// Gives each element of `output`, which holds the reference's result for the
/// spectral op `op`, its error bound.
void boundSpectralOp(SpectralOpInterface op, Device device, const View &input,
                     const View &output);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_FRONTBOUNDS_H
