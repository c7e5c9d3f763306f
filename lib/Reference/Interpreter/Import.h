// The few rewrites that come before the interpreter.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_IMPORT_H
#define POOL_LIB_REFERENCE_INTERPRETER_IMPORT_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::pool::interpreter {

/// Inlines calls, infers shapes, drops unused ops, and rewrites those that
/// upstream defines in terms of others: TOSA, `affine`, complex arithmetic and
/// softmax. The rest runs as it is written.
LogicalResult importOps(ModuleOp module);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_IMPORT_H
