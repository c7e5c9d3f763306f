// Lets MLIR 23 read the bytecode that a build with MLIR 22 has stored.

#ifndef POOL_LIB_PIPELINES_COMMON_OLDERBYTECODE_H
#define POOL_LIB_PIPELINES_COMMON_OLDERBYTECODE_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pool {

/// Makes the upstream ops that have gained an attribute since MLIR 22 read
/// their older form too. On MLIR 22 it changes nothing.
void registerOlderBytecodeReaders(DialectRegistry &registry);

} // namespace mlir::pool

#endif // POOL_LIB_PIPELINES_COMMON_OLDERBYTECODE_H
