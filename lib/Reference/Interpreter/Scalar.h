// The interpreter's numbers, and what else a right compiler may give for them.

#ifndef POOL_LIB_REFERENCE_INTERPRETER_SCALAR_H
#define POOL_LIB_REFERENCE_INTERPRETER_SCALAR_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <cmath>
#include <variant>
#include <vector>

namespace mlir::pool::interpreter {

/// Whether a value of `type` is one number, and so a `Scalar`.
inline bool isNumber(Type type) {
  return isa<IntegerType, IndexType, FloatType, ComplexType>(type);
}

/// The bits in a number of `type`. A complex number has its real part in the
/// lower half.
unsigned getBitWidth(Type type);

/// Converts between the bits of a float type and `double`.
class FloatFormat {
public:
  explicit FloatFormat(Type type)
      : semantics(&cast<FloatType>(type).getFloatSemantics()) {}

  double decode(const APInt &bits) const;
  /// Rounds to the nearest.
  APInt encode(double value) const;
  bool isWiderThanDouble() const { return getPrecision() > 53; }
  int getPrecision() const { return APFloat::semanticsPrecision(*semantics); }

  const llvm::fltSemantics *semantics;
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The numbers from `low` to `high`, and perhaps NaN. The default is empty.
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

/// A number of any type.
struct Scalar {
  /// What the ops give as they are written.
  APInt bits = APInt();
  /// Null where no other value is right, and where nobody asked for bounds.
  DoubtPtr doubt = nullptr;

  static Scalar index(int64_t value) { return {APInt(64, value, true)}; }
};

/// All the values that a right compiler may give for a scalar.
struct Doubt : llvm::RefCountedBase<Doubt> {
  /// For any type, where no bound is known.
  struct Anything {};
  /// For an integer: its possible bits, sign-extended and sorted. A range would
  /// not do for an index, which may name either of two distant taps.
  using Choices = std::vector<int64_t>;
  /// For a complex number.
  using Parts = std::array<DoubtPtr, 2>;
  /// A float has a `Range`, in which a zero may have either sign.
  using Values = std::variant<Anything, Range, Choices, Parts>;

  /// An integer with more choices than this counts as anything.
  static constexpr size_t kMaxChoices = 1024;

  explicit Doubt(Values values) : values(std::move(values)) {}
  static DoubtPtr get(Values values) { return new Doubt(std::move(values)); }

  Values values;
};

/// The possible bits of an integer, or nothing if it may be anything.
std::optional<Doubt::Choices> getChoices(const Scalar &integer);
/// Null if `choices`, which may repeat, hold only `bits`.
DoubtPtr doubtAmong(Doubt::Choices choices, const APInt &bits);

/// The possible values of a float or an integer.
Range getRange(const Scalar &scalar, Type type, bool isUnsigned = false);
/// Null if `range` holds only the value of `bits`.
DoubtPtr doubtWithin(Range range, const APInt &bits, Type type,
                     bool isUnsigned = false);

/// Returns `scalar`, with the doubt that it may also be `other`.
Scalar allowAlso(const Scalar &scalar, const Scalar &other, Type type);

Scalar makeComplex(const Scalar &real, const Scalar &imaginary);
/// The real part for 0, and the imaginary part for 1.
Scalar getPart(const Scalar &complex, unsigned part);

} // namespace mlir::pool::interpreter

#endif // POOL_LIB_REFERENCE_INTERPRETER_SCALAR_H
