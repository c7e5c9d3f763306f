// What the elementwise ops of `arith`, `math` and `index` compute.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_OPS_ARITHMETIC_H
#define POOL_LIB_REFERENCE_INTERPRETER_OPS_ARITHMETIC_H

#include "Reference/Interpreter/Scalar.h"
#include "mlir/IR/Operation.h"

#include <functional>

namespace mlir::pool::interpreter {

/// Computes the bits of one result of an elementwise op from its operands.
/// Returns nothing if the op is undefined on them, as a division by zero or an
/// overflowing signed division is.
using BitFunction = std::function<std::optional<APInt>(ArrayRef<Scalar>)>;
/// The mathematical function of a float op, evaluated in `double` and not yet
/// rounded to the result type. A comparison returns 0 or 1.
using RealFunction = std::function<double(ArrayRef<double>)>;

/// Returns the function that computes `result`, if its op is a supported op on
/// integers or a bit cast. Returns null for any other op.
BitFunction getIntegerFunction(OpResult result);
/// Returns the function that computes `result`, if its op is a supported op
/// with a float operand or result. Returns null for any other op.
BitFunction getFloatFunction(OpResult result);
/// Returns the unrounded function that the error bounds of `result` are
/// computed from. Returns null unless its op is a supported op with a float
/// operand or result.
RealFunction getRealFunction(OpResult result);

/// Whether `op` converts between a float and an unsigned integer, in either
/// direction.
bool convertsUnsigned(Operation *op);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_OPS_ARITHMETIC_H
