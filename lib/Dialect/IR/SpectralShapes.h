// The shapes of the spectral ops.

#ifndef POOL_LIB_DIALECT_IR_SPECTRALSHAPES_H
#define POOL_LIB_DIALECT_IR_SPECTRALSHAPES_H

#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

/// The longest transform that is compiled. Its tables grow with the length.
inline constexpr int64_t kMaxTransformLength = 1 << 24;

inline bool isTransformable(Type element) {
  return isa<Float64Type, Float32Type, Float16Type, BFloat16Type>(element);
}

/// Makes all of the checks on the sizes of `op`, and returns those of its
/// result.
FailureOr<Extents> computeShape(SpectralOpInterface op, Evaluator &evaluator);

/// The dimensions that `op` transforms or resamples.
SmallVector<int64_t> getTransformedDims(SpectralOpInterface op);

} // namespace mlir::pool

#endif // POOL_LIB_DIALECT_IR_SPECTRALSHAPES_H
