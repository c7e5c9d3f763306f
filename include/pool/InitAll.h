// Registration of everything that the project adds to MLIR.

#ifndef POOL_INITALL_H
#define POOL_INITALL_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pool {

/// Registers the dialect, its external models and its transform ops. The
/// pipelines also need upstream's, from `registerAllDialects` and
/// `registerAllExtensions`.
void registerPoolDialect(DialectRegistry &registry);

/// Lets MLIR 23 read the float arithmetic and the `memref.load` in bytecode
/// that MLIR 22 wrote, which it cannot by itself. This replaces the readers of
/// those upstream ops in each context of `registry`. On 22 it changes nothing.
void registerOlderBytecodeReaders(DialectRegistry &registry);

/// Registers the passes and the pipelines for the command line.
void registerPoolPasses();

} // namespace mlir::pool

#endif // POOL_INITALL_H
