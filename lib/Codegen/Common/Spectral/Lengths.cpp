#include "Codegen/Common/Spectral/Lengths.h"

namespace mlir::pool {

/// The largest prime that gets a butterfly. The code of that butterfly grows
/// with the square of the prime.
static constexpr int64_t kMaxPrime = 31;
/// The longest line that is multiplied by a matrix. Each output is then one
/// plain sum over the line, and longer sums lose too much accuracy.
static constexpr int64_t kMaxDenseLength = 4096;

int64_t getLeastFactor(int64_t n) {
  for (int64_t factor = 2; factor * factor <= n; ++factor)
    if (n % factor == 0)
      return factor;
  return n;
}

static int64_t getGreatestPrime(int64_t n) {
  while (getLeastFactor(n) != n)
    n /= getLeastFactor(n);
  return n;
}

int64_t getSmoothLength(int64_t n) {
  if (getGreatestPrime(n) <= kMaxPrime)
    return n;
  // The convolution needs at least 2n - 1 elements. A power of two times a
  // small odd number is quick to transform, and comes close to that.
  int64_t best = INT64_MAX;
  for (int64_t odd : {1, 3, 5, 7, 9})
    best = std::min<int64_t>(
        best, odd * llvm::PowerOf2Ceil(llvm::divideCeil(2 * n - 1, odd)));
  return best;
}

/// Factors `n` into at most `count` radices of at most `most`, in falling
/// order, with the first as small as possible. Returns nothing if it cannot be
/// done.
static std::optional<SmallVector<int64_t>> split(int64_t n, int64_t count,
                                                 int64_t most) {
  if (count == 0 || n == 1)
    return n == 1 ? std::optional(SmallVector<int64_t>()) : std::nullopt;
  for (int64_t radix = 2; radix <= most; ++radix)
    if (n % radix == 0 && std::pow(radix, count) >= n)
      if (auto radices = split(n / radix, count - 1, radix)) {
        radices->insert(radices->begin(), radix);
        return radices;
      }
  return std::nullopt;
}

SmallVector<int64_t> chooseRadices(int64_t n, int64_t maxRadix) {
  SmallVector<int64_t> radices;
  for (; getGreatestPrime(n) > maxRadix; n /= radices.back())
    radices.push_back(getGreatestPrime(n));
  for (int64_t count = 0;; ++count)
    if (auto rest = split(n, count, maxRadix)) {
      radices.append(*rest);
      return radices;
    }
}

/// Estimates the number of instructions in a real transform.
static double countInstructions(int64_t realLength) {
  int64_t n = getComplexLength(realLength), smooth = getSmoothLength(n);
  // Instructions for each element, and each factor of 2 in the length.
  constexpr double kPerDoubling = 4;
  // In transforms: Bluestein's algorithm makes two, and three multiplications
  // by a table.
  constexpr double kBluesteinCost = 2.2;
  // Instructions for each element, to get the spectrum of the real signal from
  // that of its packed pairs.
  constexpr double kUnpackingCost = 16;
  double perElement =
      kPerDoubling * std::log2(smooth) + getGreatestPrime(smooth);
  double transforms = smooth == n ? 1 : kBluesteinCost;
  return transforms * smooth * perElement + kUnpackingCost * n;
}

bool isDense(FourierOp op) {
  // In instructions, as measured. It is over 1 because each multiply-add also
  // loads an element of the matrix.
  constexpr double kMultiplyAddCost = 1.5;
  int64_t n = op.getInputLength(), m = op.getOutputLength();
  return !op.hasComplexInput() && !op.hasComplexOutput() &&
         std::max(n, m) <= kMaxDenseLength &&
         kMultiplyAddCost * n * m <=
             countInstructions(n) + countInstructions(m);
}

SmallVector<int64_t, 2> getSmoothLengths(FourierOp op) {
  SmallVector<int64_t, 2> lengths;
  if (isDense(op))
    return lengths;
  if (!op.hasComplexInput())
    lengths.push_back(getSmoothLength(getComplexLength(op.getInputLength())));
  if (!op.hasComplexOutput())
    lengths.push_back(getSmoothLength(getComplexLength(op.getOutputLength())));
  if (lengths.empty())
    lengths.push_back(getSmoothLength(op.getInputLength()));
  return lengths;
}

int64_t getCapacity(FourierOp op) {
  auto count = [&](int64_t length, bool isComplex) {
    return isComplex || isDense(op) ? length : length / 2 + 1;
  };
  int64_t capacity =
      std::max(count(op.getInputLength(), op.hasComplexInput()),
               count(op.getOutputLength(), op.hasComplexOutput()));
  for (int64_t length : getSmoothLengths(op))
    capacity = std::max(capacity, length);
  return capacity;
}

} // namespace mlir::pool
