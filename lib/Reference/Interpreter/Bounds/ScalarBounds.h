// The error bounds of the elementwise ops. The bound of one number is its
// *doubt*, which Scalar.h defines.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SCALARBOUNDS_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SCALARBOUNDS_H

#include "Reference/Interpreter/Frame.h"
#include "Reference/Interpreter/Ops/Arithmetic.h"

namespace mlir::pool::interpreter {

/// Returns the doubt of one result of an elementwise op. It takes the operands
/// with their doubts, the bits that the interpreter computed for the result,
/// and the device that is being checked.
using BoundFunction =
    std::function<DoubtPtr(ArrayRef<Scalar>, const APInt &, Device)>;

/// Returns the function that computes the error bound of `result`. `compute` is
/// the function that computes its value, which an integer op runs again on each
/// possible value of its operands.
BoundFunction getBoundFunction(OpResult result, const BitFunction &compute);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_SCALARBOUNDS_H
