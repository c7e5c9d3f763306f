// Each kind of `pool.fourier`, for any length and any engine.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_ALGORITHMS_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_ALGORITHMS_H

#include "Codegen/Common/Spectral/Engine.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// From the signal of an input line to that of the output line, packed as
/// `Lines` says.
Signal emitFourier(Engine &engine, FourierOp op, Signal input);

/// Crops `x`, or pads it with zeros.
Signal resize(Engine &engine, Signal x, int64_t size);

/// The `length / 2 + 1` first frequencies of a real signal, times `scale`.
Signal transformFromReal(Engine &engine, Signal x, int64_t length,
                         double scale);
/// The inverse of that, without a division by the length.
Signal transformToReal(Engine &engine, Signal frequencies, int64_t length);
/// Spectral pooling, or its transpose.
Signal resample(Engine &engine, FourierOp op, Signal x);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_ALGORITHMS_H
