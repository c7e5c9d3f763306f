// The limits of `pool.spread_windows` on a CPU, which both the conversion that
// chooses that op and its emitter need.

#ifndef POOL_LIB_DIALECT_UTILS_GATHERLIMITS_H
#define POOL_LIB_DIALECT_UTILS_GATHERLIMITS_H

#include <cstdint>

namespace mlir::pool {

/// The most channels, and the longest stride, with which a vector holds several
/// neighbouring blocks of outputs. Otherwise it holds nothing but channels.
inline constexpr int64_t kMostInterleavedChannels = 4;
inline constexpr int64_t kMostInterleavedStride = 8;

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_UTILS_GATHERLIMITS_H
