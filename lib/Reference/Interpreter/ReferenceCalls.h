// Runs a front op on the reference interpreter.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_REFERENCECALLS_H
#define POOL_LIB_REFERENCE_INTERPRETER_REFERENCECALLS_H

#include "Reference/Reference.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/Error.h"

namespace mlir::pool {

/// Takes an array for each operand and result of `op`: a shape is a list, and a
/// scalar has rank 0. The operands must have passed the op's checks.
llvm::Error interpret(FrontOpInterface op, ArrayRef<reference::Array> operands,
                      ArrayRef<reference::Array> results);

/// The windows of an op that follows no indices, from the arrays that
/// `interpret` takes. For a gradient, they are those of its forward op.
reference::Pooling readPooling(FrontOpInterface op,
                               ArrayRef<reference::Array> operands,
                               const reference::Array &result);
/// The options of an average or of its gradient.
reference::Average readAverage(FrontOpInterface op,
                               ArrayRef<reference::Array> operands);

/// Interprets a spectral op, whose arrays have all the sizes that it needs.
void interpret(SpectralOpInterface op, const reference::Array &input,
               const reference::Array &output);

} // namespace mlir::pool

#endif // POOL_LIB_REFERENCE_INTERPRETER_REFERENCECALLS_H
