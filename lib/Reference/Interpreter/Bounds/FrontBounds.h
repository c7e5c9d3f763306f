// What else a right compiler may give for a front op or a spectral op.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_FRONTBOUNDS_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_FRONTBOUNDS_H

#include "Reference/Interpreter/Frame.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool::interpreter {

/// Adds doubts to `results`, which hold what the reference gives for `op`.
void boundFrontOp(Frame &frame, Operation *op, ArrayRef<View> operands,
                  ArrayRef<View> results);
void boundSpectralOp(SpectralOpInterface op, Device device, const View &input,
                     const View &output);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_FRONTBOUNDS_H
