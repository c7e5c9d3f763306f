#include "Reference/Spectral.h"

#include "llvm/ADT/Sequence.h"

namespace mlir::pool::reference {

using llvm::seq;

/// Returns a function that looks up the root of unity exp(2 pi i turns / n) for
/// any integer `turns`, which may be negative or greater than `n`.
static auto tabulateRoots(int64_t n) {
  std::vector<std::complex<double>> roots;
  for (int64_t k : seq(n))
    roots.push_back(std::polar(1.0, 2 * llvm::numbers::pi * k / n));
  return [roots = std::move(roots), n](int64_t turns) {
    return roots[llvm::mod(turns, n)];
  };
}

Spectrum::Spectrum(const Array &array, bool isComplex)
    : shape(ArrayRef(array.shape).drop_back(isComplex)) {
  for (int64_t i : seq(ShapedType::getNumElements(shape)))
    values.emplace_back(array.getFloat(isComplex ? 2 * i : i),
                        isComplex ? array.getFloat(2 * i + 1) : 0);
}

void Spectrum::write(const Array &array, bool isComplex, double scale) const {
  for (int64_t i : seq(ShapedType::getNumElements(shape))) {
    array.setFloat(isComplex ? 2 * i : i, values[i].real() * scale);
    if (isComplex)
      array.setFloat(2 * i + 1, values[i].imag() * scale);
  }
}

void Spectrum::mapLines(int64_t axis, int64_t size,
                        function_ref<Line(const Line &)> map) {
  int64_t outer = ShapedType::getNumElements(ArrayRef(shape).take_front(axis));
  int64_t inner =
      ShapedType::getNumElements(ArrayRef(shape).drop_front(axis + 1));
  Line results(outer * size * inner), x(shape[axis]);
  for (int64_t before : seq(outer))
    for (int64_t after : seq(inner)) {
      for (int64_t j : seq(shape[axis]))
        x[j] = values[(before * shape[axis] + j) * inner + after];
      Line y = map(x);
      for (int64_t k : seq(size))
        results[(before * size + k) * inner + after] = y[k];
    }
  shape[axis] = size;
  values = std::move(results);
}

void Spectrum::transform(int64_t axis, bool inverse, int64_t count) {
  int64_t n = shape[axis];
  auto root = tabulateRoots(n);
  mapLines(axis, count, [&](const Line &x) {
    Line y(count);
    for (int64_t k : seq(count))
      for (int64_t j : seq(n))
        y[k] += x[j] * root(inverse ? j * k : -j * k);
    return y;
  });
}

void Spectrum::completeFrequencies(int64_t axis, int64_t size) {
  mapLines(axis, size, [&](const Line &x) {
    Line y(size);
    for (int64_t k : seq(std::min<int64_t>(x.size(), size / 2 + 1))) {
      int64_t mirror = (size - k) % size;
      y[k] = mirror == k ? x[k].real() : x[k];
      y[mirror] = std::conj(y[k]);
    }
    return y;
  });
}

void Spectrum::resample(int64_t axis, int64_t size, bool transposed) {
  int64_t n = shape[axis], least = std::min(n, size);
  int64_t pooledFrom = transposed ? size : n, pooledTo = transposed ? n : size;
  auto rootOfInput = tabulateRoots(n), rootOfOutput = tabulateRoots(size);
  mapLines(axis, size, [&](const Line &x) {
    Line y(size);
    for (int64_t frequency : llvm::seq_inclusive(-(least / 2), least / 2)) {
      // An input of even length has one coefficient for both its highest
      // positive and its highest negative frequency (the Nyquist frequency).
      // This loop visits both, so each gets half of it.
      bool isShared =
          2 * std::abs(frequency) == pooledFrom && pooledFrom <= pooledTo;
      std::complex<double> amplitude;
      for (int64_t j : seq(n))
        amplitude += x[j] * rootOfInput(-frequency * j);
      amplitude /= (isShared ? 2.0 : 1.0) * pooledFrom;
      for (int64_t k : seq(size))
        y[k] += amplitude * rootOfOutput(frequency * k);
    }
    return y;
  });
}

} // namespace mlir::pool::reference
