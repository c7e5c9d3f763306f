// Arithmetic on floats and on complex numbers in the IR, scalars or vectors.

#ifndef POOL_LIB_CODEGEN_COMMON_SPECTRAL_COMPLEX_H
#define POOL_LIB_CODEGEN_COMMON_SPECTRAL_COMPLEX_H

#include "pool/Dialect/IR/Int.h"

#include <complex>

namespace mlir::pool {

/// An operation on one emits IR at the insertion point of its builder.
struct Real {
  IRBuilder *b = nullptr;
  Value value;

  /// A constant of the same type.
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

/// exp(-2 pi i k / n), exact on the axes.
std::complex<double> getRoot(int64_t k, int64_t n);

/// The forward transform of a few values, as straight-line code.
SmallVector<Complex> emitButterfly(ArrayRef<Complex> x);

} // namespace mlir::pool

#endif // POOL_LIB_CODEGEN_COMMON_SPECTRAL_COMPLEX_H
