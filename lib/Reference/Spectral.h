// The Fourier transforms and spectral pooling, computed in f64 straight from
// their definitions in docs/spectral.md. There is no fast algorithm here.

#ifndef POOL_LIB_REFERENCE_SPECTRAL_H
#define POOL_LIB_REFERENCE_SPECTRAL_H

#include "Reference/Array.h"

#include <complex>

namespace mlir::pool::reference {

/// An array of complex numbers that is transformed in place, one axis at a
/// time.
class Spectrum {
public:
  /// Copies the elements of `array`. If `isComplex`, its last dimension holds
  /// the real and the imaginary part of each number. Otherwise the numbers are
  /// real.
  Spectrum(const Array &array, bool isComplex);
  /// Writes each number, times `scale`, to `array`. Unless `isComplex`, only
  /// the real parts are written.
  void write(const Array &array, bool isComplex, double scale) const;

  /// Applies the discrete Fourier transform along `axis`, and keeps the first
  /// `count` frequencies: y[k] = sum over j of x[j] exp(-2 pi i j k / n). With
  /// `inverse`, the exponent's sign is positive. Nothing is scaled.
  void transform(int64_t axis, bool inverse, int64_t count);
  /// Extends `axis`, which holds the non-negative frequencies of a real signal,
  /// to all `size` frequencies. Each negative frequency is the complex
  /// conjugate of the positive one.
  void completeFrequencies(int64_t axis, int64_t size);
  /// Applies spectral pooling along `axis`, whose length becomes `size`. With
  /// `transposed`, it applies the gradient instead: the transpose of the
  /// pooling from the length `size` to the current length.
  void resample(int64_t axis, int64_t size, bool transposed);

private:
  using Line = std::vector<std::complex<double>>;
  /// Replaces each 1-D line along `axis` with `map` of it, which must have
  /// `size` elements.
  void mapLines(int64_t axis, int64_t size,
                function_ref<Line(const Line &)> map);

  SmallVector<int64_t> shape;
  Line values;
};

} // namespace mlir::pool::reference

#endif // POOL_LIB_REFERENCE_SPECTRAL_H
