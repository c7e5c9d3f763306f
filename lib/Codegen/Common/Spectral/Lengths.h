// How a transform of each length is done.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_LENGTHS_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_LENGTHS_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// The least factor of `n` above 1, or 1 for 1.
int64_t getLeastFactor(int64_t n);

/// The length of the passes that transform `n`. That is `n` if all its prime
/// factors have butterflies, and otherwise the length of Bluestein's
/// convolution.
int64_t getSmoothLength(int64_t n);

/// The fewest passes for a smooth `n`. Only a prime exceeds `maxRadix`.
SmallVector<int64_t> chooseRadices(int64_t n, int64_t maxRadix);

/// A real transform of even length is a complex one of half of it.
inline int64_t getComplexLength(int64_t realLength) {
  return realLength % 2 == 0 ? realLength / 2 : realLength;
}

/// Whether `op` is a resampling that takes less time as a product with a
/// matrix.
bool isDense(FourierOp op);

/// The smooth lengths of all transforms in `op`.
SmallVector<int64_t, 2> getSmoothLengths(FourierOp op);

/// The most elements in any signal of `op`.
int64_t getCapacity(FourierOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_LENGTHS_H
