// The patterns that convert TOSA's Fourier transforms.

#ifndef POOL_LIB_CONVERSION_TOSATOPOOL_FFTS_H
#define POOL_LIB_CONVERSION_TOSATOPOOL_FFTS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::pool {

/// Adds the patterns for `tosa.fft2d` and `tosa.rfft2d`.
void populateTosaFftPatterns(RewritePatternSet &patterns);

} // namespace mlir::pool

#endif // POOL_LIB_CONVERSION_TOSATOPOOL_FFTS_H
