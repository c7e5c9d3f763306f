// Holds a compiler's results against the reference's, and their bounds.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_VERDICT_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_VERDICT_H

#include "Reference/Interpreter/View.h"
#include "pool-c/Pool.h"

namespace mlir::pool::interpreter {

/// The mean magnitude of the finite elements of a float array, and else 0.
double getTypicalMagnitude(const View &array);

/// The arrays have the same sizes. `inputMagnitude` only decides which bounds
/// count as too wide to be of use. Unless `trustsBounds`, an element outside
/// its bound counts as one without a bound, and not as wrong.
PoolVerdict judge(const View &found, const View &expected,
                  double inputMagnitude, bool trustsBounds);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_VERDICT_H
