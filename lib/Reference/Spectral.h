// The transforms and spectral pooling by their definitions, in f64.

#ifndef POOL_LIB_REFERENCE_SPECTRAL_H
#define POOL_LIB_REFERENCE_SPECTRAL_H

#include "Reference/Array.h"

#include <complex>

namespace mlir::pool::reference {

/// An array of complex numbers. Each method works along one axis.
class Spectrum {
public:
  /// With `isComplex`, the last dimension of `array` holds the two parts.
  Spectrum(const Array &array, bool isComplex);
  /// A real `array` gets the real parts.
  void write(const Array &array, bool isComplex, double scale) const;

  /// y[k] = sum of x[j] exp(-2 pi i j k / n), or with the other sign, for the
  /// first `count` of k.
  void transform(int64_t axis, bool inverse, int64_t count);
  /// From the first half of the frequencies of a real signal, to all `size` of
  /// them.
  void completeFrequencies(int64_t axis, int64_t size);
  /// Spectral pooling to `size`, or the transpose of that from `size`.
  void resample(int64_t axis, int64_t size, bool transposed);

private:
  using Line = std::vector<std::complex<double>>;
  void mapLines(int64_t axis, int64_t size,
                function_ref<Line(const Line &)> map);

  SmallVector<int64_t> shape;
  Line values;
};

} // namespace mlir::pool::reference

#endif // POOL_LIB_REFERENCE_SPECTRAL_H
