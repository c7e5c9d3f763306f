// What the elementwise ops of `arith`, `math` and `index` compute.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_OPS_ARITHMETIC_H
#define POOL_LIB_REFERENCE_INTERPRETER_OPS_ARITHMETIC_H

#include "Reference/Interpreter/Scalar.h"
#include "mlir/IR/Operation.h"

#include <functional>

namespace mlir::pool::interpreter {

/// Gives nothing for an integer division that is undefined.
using BitFunction = std::function<std::optional<APInt>(ArrayRef<Scalar>)>;
/// A function of real numbers, before any rounding. A truth value is 0 or 1.
using RealFunction = std::function<double(ArrayRef<double>)>;

// Each of these is null for an op that it does not know.

/// For an op on integers alone, and for bit casts.
BitFunction getIntegerFunction(OpResult result);
/// For an op that takes or gives a float.
BitFunction getFloatFunction(OpResult result);
RealFunction getRealFunction(OpResult result);

/// Whether `op` converts between floats and integers without a sign.
bool convertsUnsigned(Operation *op);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_OPS_ARITHMETIC_H
