// Operators that emit arithmetic on floats and on complex numbers, which may be
// scalars or vectors.
//
// C++ does not define which operand of an operator is evaluated first. So that
// the order of the emitted ops is the same with every compiler, at most one
// operand may itself emit ops: give the other a name first.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_COMPLEX_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_COMPLEX_H

#include "pool/Dialect/IR/Int.h"

#include <complex>

namespace mlir::pool {

/// A float value in the IR. Its operators emit ops at the insertion point of
/// its builder.
struct Real {
  IRBuilder *b = nullptr;
  Value value;

  /// Emits `constant` in the type of this value.
  Real like(double constant) const;
};

Real operator+(Real x, Real y);
Real operator-(Real x, Real y);
Real operator-(Real x);
Real operator*(Real x, Real y);
Real operator*(Real x, double y);
Real select(Bool condition, Real ifTrue, Real ifFalse);

struct Complex {
  Real re, im;
};

inline Complex operator+(Complex x, Complex y) {
  return {x.re + y.re, x.im + y.im};
}
inline Complex operator-(Complex x, Complex y) {
  return {x.re - y.re, x.im - y.im};
}
inline Complex operator*(Complex x, Real y) { return {x.re * y, x.im * y}; }
inline Complex operator*(Complex x, double y) { return {x.re * y, x.im * y}; }
inline Complex conjugate(Complex x) { return {x.re, -x.im}; }
Complex operator*(Complex x, Complex y);
Complex select(Bool condition, Complex ifTrue, Complex ifFalse);

/// The root of unity exp(-2 pi i k / n). The roots 1, -i, -1 and i are exact,
/// with no rounding error in their zero part.
std::complex<double> getRoot(int64_t k, int64_t n);

/// Emits a butterfly: the forward Fourier transform of a few values, as
/// straight-line code.
SmallVector<Complex> emitButterfly(ArrayRef<Complex> x);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_COMPLEX_H
