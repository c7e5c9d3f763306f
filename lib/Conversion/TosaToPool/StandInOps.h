// The TOSA ops that came with MLIR 23, as `tosa23::...` on every version.
//
// On MLIR 22 they are stand-ins, which have the names and accessors of the real
// ops, and never parse or verify. A user then gets a message that says which
// version is needed, and the conversions need no code for each version.

#ifndef POOL_LIB_CONVERSION_TOSATOPOOL_STANDINOPS_H
#define POOL_LIB_CONVERSION_TOSATOPOOL_STANDINOPS_H

#include "Dialect/IR/MlirVersions.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

#define GET_OP_CLASSES
#include "Conversion/TosaToPool/StandInOps.h.inc"

namespace mlir::pool {

/// Adds the stand-ins to the TOSA dialect, if it lacks the real ops.
void registerTosaStandInOps(DialectRegistry &registry);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_TOSATOPOOL_STANDINOPS_H
