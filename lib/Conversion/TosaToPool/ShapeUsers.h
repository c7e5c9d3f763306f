// The patterns for TOSA ops that move data by a shape that is computed.

#ifndef POOL_LIB_CONVERSION_TOSATOPOOL_SHAPEUSERS_H
#define POOL_LIB_CONVERSION_TOSATOPOOL_SHAPEUSERS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::pool {

/// Adds the patterns for `tosa.slice`, `tosa.pad` and `tosa.reshape`.
void populateTosaShapeUserPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_TOSATOPOOL_SHAPEUSERS_H
