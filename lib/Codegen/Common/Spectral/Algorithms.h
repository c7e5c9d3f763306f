// The algorithms behind every kind of `pool.fourier`. Each is written once, for
// one line of any length, and runs on the CPU or a GPU through an `Engine`.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_ALGORITHMS_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_ALGORITHMS_H

#include "Codegen/Common/Spectral/Engine.h"
#include "pool/Dialect/IR/Pool.h"

namespace mlir::pool {

/// Computes one output line of `op` from one `input` line. In both signals,
/// real numbers are packed into complex elements as `Lines::get` decides.
Signal emitFourier(Engine &engine, FourierOp op, Signal input);

/// Crops `x` to `size` elements, or pads it to that size with zeros.
Signal resize(Engine &engine, Signal x, int64_t size);

/// The first `length / 2 + 1` frequencies of a real signal of `length` samples,
/// times `scale`. If `length` is even, each element of `x` holds two samples.
Signal transformFromReal(Engine &engine, Signal x, int64_t length,
                         double scale);
/// The real signal of `length` samples that has these first `frequencies`, not
/// divided by the length. If `length` is even, each element holds two samples.
Signal transformToReal(Engine &engine, Signal frequencies, int64_t length);
/// Spectral pooling of the real signal `x`, or the transpose of that pooling.
Signal resample(Engine &engine, FourierOp op, Signal x);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_ALGORITHMS_H
