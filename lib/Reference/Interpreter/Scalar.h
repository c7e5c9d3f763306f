// The numbers that the interpreter computes with, and their error bounds.
//
// A correct compiler may reorder a sum or round differently, so an op can have
// many correct results. For `pool-run --check`, each `Scalar` therefore carries
// a `Doubt`: the set of all its correct values.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_SCALAR_H
#define POOL_LIB_REFERENCE_INTERPRETER_SCALAR_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <cmath>
#include <variant>
#include <vector>

namespace mlir::pool::interpreter {

/// Whether a value of `type` is a single number, which the interpreter holds in
/// a `Scalar`.
inline bool isNumber(Type type) {
  return isa<IntegerType, IndexType, FloatType, ComplexType>(type);
}

/// Returns the number of bits in a `Scalar` of `type`. An `index` has 64. A
/// complex number has the bits of both parts, with the real part in the lower
/// half.
unsigned getBitWidth(Type type);

/// Converts between the bits of a float type and `double`.
class FloatFormat {
public:
  explicit FloatFormat(Type type)
      : semantics(&cast<FloatType>(type).getFloatSemantics()) {}

  double decode(const APInt &bits) const;
  /// Returns the bits of the number of this type that is nearest to `value`.
  APInt encode(double value) const;
  bool isWiderThanDouble() const { return getPrecision() > 53; }
  int getPrecision() const { return APFloat::semanticsPrecision(*semantics); }

  const llvm::fltSemantics *semantics;
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A set of floats: the closed interval from `low` to `high`, and NaN too if
/// `mayBeNaN`. The interval is empty if `low > high`, as it is by default.
struct Range {
  double low = kInfinity;
  double high = -kInfinity;
  bool mayBeNaN = false;

  static Range of(double value) {
    return std::isnan(value) ? Range{kInfinity, -kInfinity, true}
                             : Range{value, value};
  }
  static Range everything() { return {-kInfinity, kInfinity, true}; }

  bool hasNumbers() const { return low <= high; }
  bool contains(double value) const {
    return std::isnan(value) ? mayBeNaN : low <= value && value <= high;
  }
  void include(const Range &other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    mayBeNaN |= other.mayBeNaN;
  }
  Range operator-() const { return {-high, -low, mayBeNaN}; }
};

struct Doubt;
using DoubtPtr = llvm::IntrusiveRefCntPtr<const Doubt>;

/// An integer, a float or a complex number. It does not store its type, which
/// is that of the SSA value or the buffer that holds it.
struct Scalar {
  /// The value that the interpreter computed by running the ops as they are
  /// written.
  APInt bits = APInt();
  /// All the values that a correct compiler may give for this number. It is
  /// null if `bits` is the only one, and always null in a run that computes no
  /// error bounds.
  DoubtPtr doubt = nullptr;

  static Scalar index(int64_t value) { return {APInt(64, value, true)}; }
};

/// The error bound of a scalar: the set of all values that a correct compiler
/// may give for it. A scalar that has one is said to be *in doubt*.
struct Doubt : llvm::RefCountedBase<Doubt> {
  /// No bound is known, so every value of the type is accepted.
  struct Anything {};
  /// The possible values of an integer, sign-extended to 64 bits and sorted.
  /// They are listed, because an interval would be too loose for the index of a
  /// maximum, which may name either of two distant taps.
  using Choices = std::vector<int64_t>;
  /// The doubts of the real and the imaginary part of a complex number.
  using Parts = std::array<DoubtPtr, 2>;
  /// The forms that a doubt takes. That of a float is a `Range`, and a range
  /// that contains zero allows both +0 and -0.
  using Values = std::variant<Anything, Range, Choices, Parts>;

  /// An integer with more possible values than this gets the doubt `Anything`,
  /// which limits the time and the memory that a check takes.
  static constexpr size_t kMaxChoices = 1024;

  explicit Doubt(Values values) : values(std::move(values)) {}
  static DoubtPtr get(Values values) { return new Doubt(std::move(values)); }

  Values values;
};

/// Lists the values that `integer` may have, which is just one if it is not in
/// doubt. Returns nothing if it may have any value, or is wider than 64 bits.
std::optional<Doubt::Choices> getChoices(const Scalar &integer);
/// Returns the doubt of an integer that was computed as `bits`, but may also be
/// any of `choices`, which may repeat. Returns null if `bits` is then the only
/// possible value.
DoubtPtr doubtAmong(Doubt::Choices choices, const APInt &bits);

/// Returns the smallest `Range` that holds every value that `scalar` may have.
/// `type` is a float or an integer type.
Range getRange(const Scalar &scalar, Type type, bool isUnsigned = false);
/// Returns the doubt of a float or an integer that was computed as `bits`, but
/// may also be any value in `range`. Returns null if `bits` is then the only
/// possible value. A float zero always gets a doubt, which allows either sign.
DoubtPtr doubtWithin(Range range, const APInt &bits, Type type,
                     bool isUnsigned = false);

/// Returns `scalar`, with its doubt widened to include every value that `other`
/// may have.
Scalar allowAlso(const Scalar &scalar, const Scalar &other, Type type);

Scalar makeComplex(const Scalar &real, const Scalar &imaginary);
/// Returns the real part of `complex` if `part` is 0, and the imaginary part if
/// it is 1.
Scalar getPart(const Scalar &complex, unsigned part);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_SCALAR_H
