// What else a right compiler may give for an elementwise op.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SCALARBOUNDS_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SCALARBOUNDS_H

#include "Reference/Interpreter/Frame.h"
#include "Reference/Interpreter/Ops/Arithmetic.h"

namespace mlir::pool::interpreter {

/// From the operands, and the bits of the result, to the doubt about that.
using BoundFunction =
    std::function<DoubtPtr(ArrayRef<Scalar>, const APInt &, Device)>;

/// `compute` gives the bits of `result`.
BoundFunction getBoundFunction(OpResult result, const BitFunction &compute);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SCALARBOUNDS_H
