#include "Codegen/Common/Spectral/Complex.h"

#include "Codegen/Common/Spectral/Lengths.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pool {

template <typename OpT>
static Real apply(Real x, Real y) {
  // The flag `contract` lets a CPU fuse a multiplication with an addition.
  return {x.b,
          OpT::create(*x.b, x.value, y.value, arith::FastMathFlags::contract)};
}

Real Real::like(double constant) const {
  return {b, createFloatSplat(*b, value.getType(), constant)};
}

Real operator+(Real x, Real y) { return apply<arith::AddFOp>(x, y); }
Real operator-(Real x, Real y) { return apply<arith::SubFOp>(x, y); }
Real operator*(Real x, Real y) { return apply<arith::MulFOp>(x, y); }
Real operator*(Real x, double y) { return y == 1 ? x : x * x.like(y); }
Real operator-(Real x) { return {x.b, arith::NegFOp::create(*x.b, x.value)}; }

Real select(Bool condition, Real ifTrue, Real ifFalse) {
  IRBuilder &b = *ifTrue.b;
  return {&b, b.createOrFold<arith::SelectOp>(condition.get(b), ifTrue.value,
                                              ifFalse.value)};
}

Complex operator*(Complex x, Complex y) {
  Real re = x.re * y.re;
  re = re - x.im * y.im;
  Real im = x.re * y.im;
  im = im + x.im * y.re;
  return {re, im};
}

Complex select(Bool condition, Complex ifTrue, Complex ifFalse) {
  return {select(condition, ifTrue.re, ifFalse.re),
          select(condition, ifTrue.im, ifFalse.im)};
}

std::complex<double> getRoot(int64_t k, int64_t n) {
  // Only the angle within a quadrant goes through sine and cosine. The whole
  // quarter turns are then made exactly, by swapping and negating the parts.
  int64_t quarters = 4 * llvm::mod(k, n);
  std::complex<double> root =
      std::polar(1.0, -llvm::numbers::pi / 2 * (quarters % n) / n);
  for (int64_t i = 0; i < quarters / n; ++i)
    root = {root.imag(), -root.real()};
  return root;
}

/// Multiplies `x` by exp(-2 pi i k / n). Quarter turns take no multiplication,
/// and an eighth of a turn takes two instead of four.
static Complex rotate(Complex x, int64_t k, int64_t n) {
  if (k == 0)
    return x;
  if (4 * k >= n)
    return rotate({x.im, -x.re}, 4 * k - n, 4 * n);
  if (8 * k == n)
    return Complex{x.re + x.im, x.im - x.re} * llvm::numbers::inv_sqrt2;
  std::complex<double> root = getRoot(k, n);
  return x * Complex{x.re.like(root.real()), x.re.like(root.imag())};
}

/// The butterfly of an odd prime number `n` of values. The inputs `j` and
/// `n - j` are multiplied by the same cosines and by opposite sines, so their
/// sum and difference are multiplied instead. The outputs `k` and `n - k` share
/// those products in the same way.
static SmallVector<Complex> emitOddButterfly(ArrayRef<Complex> x) {
  auto n = static_cast<int64_t>(x.size());
  SmallVector<Complex> y(n, x[0]), sums(n), differences(n);
  for (int64_t j = 1; 2 * j < n; ++j) {
    sums[j] = x[j] + x[n - j];
    differences[j] = x[j] - x[n - j];
    y[0] = y[0] + sums[j];
  }
  for (int64_t k = 1; 2 * k < n; ++k) {
    Complex even = x[0], odd = differences[1] * getRoot(k, n).imag();
    for (int64_t j = 1; 2 * j < n; ++j) {
      even = even + sums[j] * getRoot(j * k, n).real();
      if (j > 1)
        odd = odd + differences[j] * getRoot(j * k, n).imag();
    }
    y[k] = {even.re - odd.im, even.im + odd.re};
    y[n - k] = {even.re + odd.im, even.im - odd.re};
  }
  return y;
}

SmallVector<Complex> emitButterfly(ArrayRef<Complex> x) {
  auto n = static_cast<int64_t>(x.size());
  if (n == 2)
    return {x[0] + x[1], x[0] - x[1]};
  // A factor of 4 is preferred, since its butterfly has no multiplication.
  int64_t rows = n % 4 == 0 && n > 4 ? 4 : getLeastFactor(n);
  int64_t columns = n / rows;
  if (columns == 1)
    return emitOddButterfly(x);

  // The Cooley-Tukey step: view the values as a matrix, transform its columns,
  // multiply by roots of unity, and transform its rows.
  SmallVector<SmallVector<Complex>> middle(rows);
  for (int64_t j : llvm::seq(columns)) {
    SmallVector<Complex> column = emitButterfly(llvm::map_to_vector(
        llvm::seq(rows), [&](int64_t i) { return x[i * columns + j]; }));
    for (int64_t i : llvm::seq(rows))
      middle[i].push_back(rotate(column[i], i * j, n));
  }
  SmallVector<Complex> y(n);
  for (int64_t i : llvm::seq(rows))
    for (auto [j, value] : llvm::enumerate(emitButterfly(middle[i])))
      y[j * rows + i] = value;
  return y;
}

} // namespace mlir::pool
