// Builds complex and real transforms of any length out of the one transform
// that an engine has: the complex, forward one of a smooth length.

#include "Codegen/Common/Spectral/Algorithms.h"

#include "Codegen/Common/Spectral/Lengths.h"

namespace mlir::pool {

/// The signal of `function(element, index)` for each element of `x`.
static Signal map(Signal x, std::function<Complex(Complex, Int)> function) {
  return {x.size, [at = x.release(), function = std::move(function)](
                      Int index) { return function(at(index), index); }};
}

static Signal multiply(Signal x, const Signal &table) {
  return map(std::move(x), [table](Complex value, Int index) {
    return value * table.at(index);
  });
}

static Signal multiply(Signal x, double scale) {
  return map(std::move(x),
             [scale](Complex value, Int) { return value * scale; });
}

/// Swaps the real and the imaginary parts. Doing so before and after a forward
/// transform makes it an inverse transform.
static Signal swapParts(Signal x) {
  return map(std::move(x),
             [](Complex value, Int) { return Complex{value.im, value.re}; });
}

Signal resize(Engine &engine, Signal x, int64_t size) {
  int64_t count = std::exchange(x.size, size);
  if (size <= count)
    return x;
  return {size, [&engine, count, at = x.release()](Int index) {
            Complex value = at(min(index, count - 1));
            Bool isInside = engine.getPlaces(index) < count;
            return select(isInside, value,
                          {value.re.like(0), value.re.like(0)});
          }};
}

/// Transforms `n` constants, which are `step` apart in `x`, into `y`. `n` must
/// be smooth, and `roots` holds the roots of unity for the length `n * step`.
static void transformConstants(const std::complex<double> *x,
                               std::complex<double> *y, int64_t n, int64_t step,
                               ArrayRef<std::complex<double>> roots) {
  if (n == 1) {
    *y = *x;
    return;
  }
  int64_t radix = getLeastFactor(n), rest = n / radix;
  for (int64_t j : llvm::seq(radix))
    transformConstants(x + j * step, y + j * rest, rest, step * radix, roots);
  SmallVector<std::complex<double>, 8> sums;
  for (int64_t i : llvm::seq(rest)) {
    sums.assign(radix, y[i]);
    for (int64_t k : llvm::seq(radix))
      for (int64_t j : llvm::seq<int64_t>(1, radix))
        sums[k] += y[j * rest + i] * roots[j * (k * rest + i) % n * step];
    for (int64_t k : llvm::seq(radix))
      y[k * rest + i] = sums[k];
  }
}

/// Transforms `x`, of any length n, by Bluestein's algorithm. Since 2jk is
/// j^2 + k^2 - (k-j)^2, the transform is a multiplication by the chirp
/// exp(-pi i j^2 / n), a convolution with its conjugate, and a multiplication
/// by the chirp again. The convolution uses two transforms of the length
/// `smooth`.
static Signal convolveWithChirp(Engine &engine, Signal x, int64_t smooth) {
  int64_t n = x.size;
  auto getChirp = [&](int64_t j) { return getRoot(j * j, 2 * n); };
  std::vector<std::complex<double>> filter(smooth), response(smooth),
      roots(smooth);
  for (int64_t j : llvm::seq(n))
    filter[j] = filter[(smooth - j) % smooth] =
        std::conj(getChirp(j)) / double(smooth);
  for (int64_t j : llvm::seq(smooth))
    roots[j] = getRoot(j, smooth);
  transformConstants(filter.data(), response.data(), smooth, 1, roots);

  Signal chirp = engine.createTable(n, getChirp);
  x = engine.transform(
      resize(engine, engine.store(multiply(std::move(x), chirp)), smooth));
  x = multiply(std::move(x), engine.createTable(smooth, [&](int64_t j) {
    return response[j];
  }));
  x = swapParts(engine.transform(swapParts(std::move(x))));
  return multiply(resize(engine, std::move(x), n), chirp);
}

static Signal transformComplex(Engine &engine, Signal x) {
  int64_t smooth = getSmoothLength(x.size);
  if (smooth == x.size)
    return engine.transform(std::move(x));
  return convolveWithChirp(engine, std::move(x), smooth);
}

static Signal transformInverse(Engine &engine, Signal x) {
  return swapParts(transformComplex(engine, swapParts(std::move(x))));
}

/// Appends the first element of `x` to it. A spectrum is periodic, so this lets
/// a caller read the frequency `size - k` for k = 0 too.
static Signal wrapAround(Engine &engine, Signal x) {
  int64_t size = x.size;
  if (engine.span == 1)
    return {size + 1, [size, at = x.release()](Int index) {
              return at(select(index == size, 0, index));
            }};
  x = engine.store(std::move(x));
  x.storage->store(x.at(0), size);
  x.size = size + 1;
  return x;
}

/// All `length` frequencies of a real signal, from the first `half` of them.
/// The frequency `length - k` is the conjugate of the frequency `k`.
static Signal mirror(Engine &engine, Signal half, int64_t length) {
  return {length,
          [&engine, half = engine.store(std::move(half)), length](Int index) {
            Complex own = half.at(min(index, half.size - 1));
            Bool isInHalf = engine.getPlaces(index) < half.size;
            Complex mirrored =
                conjugate(engine.readBackwards(half, length - index));
            return select(isInHalf, own, mirrored);
          }};
}

static Complex dropImaginaryIf(Bool condition, Complex value) {
  return {value.re, select(condition, value.im.like(0), value.im)};
}

Signal transformFromReal(Engine &engine, Signal x, int64_t length,
                         double scale) {
  int64_t half = length / 2;
  x = transformComplex(engine, std::move(x));
  if (length % 2 == 1)
    return multiply(resize(engine, std::move(x), half + 1), scale);
  // The even samples were the real parts of `x`, and the odd ones its imaginary
  // parts. The sum of the frequency k and the conjugate of the frequency
  // `half - k` is the spectrum of the even samples, and their difference gives
  // that of the odd ones. One radix-2 step then joins the two.
  Signal twiddles = engine.createTable(half + 1, [&](int64_t k) {
    return getRoot(4 * k + length, 4 * length) * (scale / 2);
  });
  return {half + 1,
          [=, &engine, both = wrapAround(engine, std::move(x))](Int k) {
            Complex own = both.at(k);
            Complex other = conjugate(engine.readBackwards(both, half - k));
            Complex even = (own + other) * (scale / 2);
            Complex odd = own - other;
            return even + odd * twiddles.at(k);
          }};
}

Signal transformToReal(Engine &engine, Signal frequencies, int64_t length) {
  int64_t half = length / 2;
  Signal x = resize(engine, std::move(frequencies), half + 1);
  if (length % 2 == 1) {
    x = map(mirror(engine, std::move(x), length),
            [&engine](Complex value, Int k) {
              return dropImaginaryIf(engine.getPlaces(k) == 0, value);
            });
    return transformInverse(engine, std::move(x));
  }
  // This undoes the last step of `transformFromReal`, so that an inverse
  // transform of half the length gives the samples in pairs.
  Signal twiddles = engine.createTable(
      half, [&](int64_t k) { return getRoot(-4 * k - length, 4 * length); });
  Signal both = {half, [=, &engine, x = std::move(x)](Int k) {
                   Bool isFirst = engine.getPlaces(k) == 0;
                   Complex own = dropImaginaryIf(isFirst, x.at(k));
                   Complex other = conjugate(dropImaginaryIf(
                       isFirst, engine.readBackwards(x, half - k)));
                   Complex even = own + other;
                   Complex odd = own - other;
                   return even + odd * twiddles.at(k);
                 }};
  return transformInverse(engine, std::move(both));
}

Signal emitFourier(Engine &engine, FourierOp op, Signal input) {
  double scale = op.getScale().convertToDouble();
  int64_t length = op.getOutputLength();
  switch (op.getKind()) {
  case FourierKind::Forward:
    return multiply(transformComplex(engine, std::move(input)), scale);
  case FourierKind::Inverse:
    return multiply(transformInverse(engine, std::move(input)), scale);
  case FourierKind::FromReal:
    input =
        transformFromReal(engine, std::move(input), op.getInputLength(), scale);
    if (input.size == length)
      return input;
    return mirror(engine, std::move(input), length);
  case FourierKind::ToReal:
    return multiply(transformToReal(engine, std::move(input), length), scale);
  case FourierKind::Resample:
  case FourierKind::ResampleTransposed:
    return resample(engine, op, std::move(input));
  }
  llvm_unreachable("no such kind");
}

} // namespace mlir::pool
