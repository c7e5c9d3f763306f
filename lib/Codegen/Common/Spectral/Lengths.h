// Chooses the method and the radices for a transform of each length, and so
// the scratch memory that it needs.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_LENGTHS_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_LENGTHS_H

#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// The least factor of `n` above 1, or 1 for 1.
int64_t getLeastFactor(int64_t n);

/// The length that is really transformed for a signal of length `n`. A length
/// is smooth if each of its prime factors is small enough for a butterfly. This
/// returns `n` if that is smooth, and otherwise the smooth length of the
/// convolution that Bluestein's algorithm uses for it.
int64_t getSmoothLength(int64_t n);

/// Factors a smooth `n` into as few radices as possible, one for each pass. A
/// radix exceeds `maxRadix` only if it is a prime, which cannot be split.
SmallVector<int64_t> chooseRadices(int64_t n, int64_t maxRadix);

/// The length of the complex transform that computes a real one. An even number
/// of samples is packed in pairs, which halves it.
inline int64_t getComplexLength(int64_t realLength) {
  return realLength % 2 == 0 ? realLength / 2 : realLength;
}

/// Whether `op` is a resampling that is faster as a product with a dense matrix
/// than as a transform and an inverse transform.
bool isDense(FourierOp op);

/// The smooth lengths of all transforms in `op`.
SmallVector<int64_t, 2> getSmoothLengths(FourierOp op);

/// The number of elements that a storage needs to hold any signal of `op`.
int64_t getCapacity(FourierOp op);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_LENGTHS_H
