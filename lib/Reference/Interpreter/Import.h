// Rewrites a module so that it holds fewer kinds of op for the interpreter.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_IMPORT_H
#define POOL_LIB_REFERENCE_INTERPRETER_IMPORT_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::pool::interpreter {

/// Prepares `module` for the interpreter. It inlines calls, infers shapes and
/// erases dead ops. It also lowers the ops that upstream MLIR defines in terms
/// of simpler ones: TOSA, `affine`, complex arithmetic, softmax and some vector
/// ops. The interpreter runs every other op as it is written.
LogicalResult importOps(ModuleOp module);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_IMPORT_H
