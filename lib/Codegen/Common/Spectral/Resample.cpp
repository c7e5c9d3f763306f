// Spectral pooling along one axis, from n inputs to m outputs:
//
//   y[k] = scale * sum of x[j] * exp(2 pi i f (k/m - j/n))
//
// The sum is over all inputs j, and the frequencies f that both lengths have.

#include "Codegen/Common/Spectral/Algorithms.h"

#include "Codegen/Common/Spectral/Lengths.h"
#include "Dialect/Utils/Loops.h"

namespace mlir::pool {

/// The weight of each of the frequencies +l/2 and -l/2, where the shorter
/// length l is even. If the pooling's input has that length, the two are the
/// same frequency of it, and so each counts half.
static double getNyquistWeight(FourierOp op) {
  int64_t from = op.getInputLength(), to = op.getOutputLength();
  if (op.getKind() == FourierKind::ResampleTransposed)
    std::swap(from, to);
  return from <= to ? 0.5 : 1;
}

/// The factor with which the input `j` enters the output `k`. The sum over the
/// frequencies has a closed form, the Dirichlet kernel: a quotient of two
/// sines.
static double getMatrixElement(FourierOp op, int64_t k, int64_t j) {
  int64_t n = op.getInputLength(), m = op.getOutputLength(),
          least = std::min(n, m);
  int64_t distance = k * n - j * m,
          frequencies = least % 2 == 1 ? least : least - 1;
  double sum = distance == 0
                   ? frequencies
                   : getRoot(frequencies * distance, 2 * n * m).imag() /
                         getRoot(distance, 2 * n * m).imag();
  if (least % 2 == 0)
    sum +=
        2 * getNyquistWeight(op) * getRoot(least / 2 * distance, n * m).real();
  return sum * op.getScale().convertToDouble();
}

/// Resamples `x` by a product with a constant matrix. Each iteration keeps a
/// block of outputs in registers. If the blocks do not divide the outputs, the
/// last one moves back and overlaps the one before it.
static Signal multiplyByMatrix(Engine &engine, FourierOp op, const Signal &x) {
  int64_t n = x.size, m = op.getOutputLength();
  int64_t blocks = llvm::divideCeil(m, engine.maxRadix),
          block = llvm::divideCeil(m, blocks);
  std::vector<double> elements;
  for (int64_t number : llvm::seq(blocks))
    for (int64_t j : llvm::seq(n))
      for (int64_t k : llvm::seq(block))
        elements.push_back(
            getMatrixElement(op, std::min(number * block, m - block) + k, j));
  std::function<Real(Int)> matrix = engine.createTable(elements);

  IRBuilder &b = engine.b;
  std::shared_ptr<Storage> y = engine.allocate();
  engine.forEach(1, blocks, [&](Int, Int number) {
    auto addInput = [&](Int j, ValueRange sums) {
      Real input = x.at(j).re;
      return llvm::map_to_vector<2>(llvm::seq(block), [&](int64_t k) {
        Real term = input * matrix((number * n + j) * block + k);
        return (sums.empty() ? term : Real{&b, sums[k]} + term).value;
      });
    };
    Values sums = accumulate(b, {1, n}, 1, addInput(0, {}), addInput);
    for (int64_t k : llvm::seq(block))
      y->store({{&b, sums[k]}, {}}, min(number * block, m - block) + k);
  });
  return Signal::of(y, m);
}

Signal resample(Engine &engine, FourierOp op, Signal x) {
  if (isDense(op))
    return multiplyByMatrix(engine, op, x);
  int64_t n = op.getInputLength(), m = op.getOutputLength(),
          least = std::min(n, m);
  x = transformFromReal(engine, std::move(x), n,
                        op.getScale().convertToDouble());
  x = resize(engine, std::move(x), least / 2 + 1);
  // If the output has the shorter length and that is even, the frequencies
  // +least/2 and -least/2 are the same frequency of it, and add up.
  double weight =
      least % 2 == 1 ? 1 : getNyquistWeight(op) * (least == m ? 2 : 1);
  if (weight != 1)
    x = {x.size, [=, &engine, at = x.release()](Int k) {
           Complex value = at(k);
           Bool isHighest = engine.getPlaces(k) == least / 2;
           return value *
                  select(isHighest, value.re.like(weight), value.re.like(1));
         }};
  x = engine.store(std::move(x));
  return transformToReal(engine, std::move(x), m);
}

} // namespace mlir::pool
