// TOSA's Fourier transforms to the dialect's.

#ifndef POOL_LIB_CONVERSION_TOSATOPOOL_FFTS_H
#define POOL_LIB_CONVERSION_TOSATOPOOL_FFTS_H

#include "mlir/IR/Operation.h"

namespace mlir::pool {

/// Converts those under `root` that have floats, and lengths that can be
/// compiled. The others stay for upstream's lowering.
void convertTosaTransforms(Operation *root);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_TOSATOPOOL_FFTS_H
