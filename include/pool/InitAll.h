// Registration of everything that the project adds to MLIR.

#ifndef POOL_INITALL_H
#define POOL_INITALL_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pool {

/// Registers the dialect, its external models and its transform ops. The
/// pipelines also need upstream's, from `registerAllDialects` and
/// `registerAllExtensions`.
void registerPoolDialect(DialectRegistry &registry);

/// Registers the passes and the pipelines for the command line.
void registerPoolPasses();

} // namespace mlir::pool

#endif // POOL_INITALL_H
