// A spectral op becomes one `pool.fourier` for each axis.

#ifndef POOL_LIB_CONVERSION_POOLTOCORE_SPECTRALTOCORE_H
#define POOL_LIB_CONVERSION_POOLTOCORE_SPECTRALTOCORE_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Replaces `op`. Fails on a length that is dynamic or too great.
LogicalResult convert(SpectralOpInterface op);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_POOLTOCORE_SPECTRALTOCORE_H
