// Runs a front op on the reference interpreter.

#ifndef POOL_LIB_DIALECT_IR_INTERPRET_H
#define POOL_LIB_DIALECT_IR_INTERPRET_H

#include "Reference/Array.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// Takes an array for each operand and result of `op`: a shape is a list, and a
/// scalar has rank 0. The operands must have passed the op's checks.
llvm::Error interpret(FrontOpInterface op, ArrayRef<reference::Array> operands,
                      ArrayRef<reference::Array> results);

/// The same for a spectral op, whose arrays have all the sizes that it needs.
void interpret(SpectralOpInterface op, const reference::Array &input,
               const reference::Array &output);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_INTERPRET_H
