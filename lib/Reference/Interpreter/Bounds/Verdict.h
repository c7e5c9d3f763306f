// The last stage of `pool-run --check`: compares the results of compiled code
// with the reference's results and their error bounds. The *verdict* on an
// array (`PoolVerdict` in pool-c/Pool.h) counts its elements that differ from
// the reference's, that are wrong, and that have no useful bound.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_VERDICT_H
#define POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_VERDICT_H

#include "Reference/Interpreter/View.h"
#include "pool-c/Pool.h"

namespace mlir::pool::interpreter {

/// Returns the mean absolute value of the finite elements of `array`, or 0 if
/// it is not an array of floats.
double getTypicalMagnitude(const View &array);

/// Compares each element of `found`, the compiled code's result, with the value
/// and the error bound in `expected`, which must have the same sizes.
///
/// `inputMagnitude` is the size of a typical input element. It only helps
/// decide which bounds are reported as too wide to be useful. If `trustsBounds`
/// is false, an element outside its bound is counted as unbounded, and not as
/// wrong.
PoolVerdict judge(const View &found, const View &expected,
                  double inputMagnitude, bool trustsBounds);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_BOUNDS_VERDICT_H
