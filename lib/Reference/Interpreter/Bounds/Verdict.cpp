#include "Reference/Interpreter/Bounds/Verdict.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace mlir::pool::interpreter {

double getTypicalMagnitude(const View &array) {
  if (!isa<FloatType>(array.getElementType()))
    return 0;
  FloatFormat format(array.getElementType());
  double mean = 0, count = 0;
  for (ArrayRef<int64_t> position : Positions(array.sizes))
    if (double x = format.decode(array.load(position).bits); std::isfinite(x))
      mean += (std::abs(x) - mean) / ++count;
  return mean;
}

namespace {
/// The outcome of comparing one element of a compiled result with the
/// reference's element.
struct Finding {
  bool isEqual;
  bool isAllowed;
  bool hasUsefulBound;
  /// How far the error bound lets a float lie from the reference's value.
  double tolerance = 0;
};
} // namespace

/// Compares a float with the reference's value and error bound. Any two NaNs
/// count as equal, and so do +0 and -0. A bound is useful if it allows no
/// error, or less than the greater of the value's magnitude and
/// `typicalMagnitude`.
static Finding compareFloats(const Scalar &found, const Scalar &expected,
                             Type type, double typicalMagnitude) {
  double value = FloatFormat(type).decode(found.bits);
  double wanted = FloatFormat(type).decode(expected.bits);
  Range range = getRange(expected, type);
  double tolerance = range.low < range.high
                         ? std::max(range.high - wanted, wanted - range.low)
                         : 0;
  return {Range::of(wanted).contains(value), range.contains(value),
          std::isfinite(tolerance) &&
              (tolerance == 0 ||
               tolerance < std::max(std::abs(wanted), typicalMagnitude)),
          tolerance};
}

static Finding compareIntegers(const Scalar &found, const Scalar &expected) {
  bool isEqual = found.bits == expected.bits;
  if (!expected.doubt)
    return {isEqual, isEqual, true};
  std::optional<Doubt::Choices> choices = getChoices(expected);
  return {isEqual,
          !choices || llvm::is_contained(*choices, found.bits.getSExtValue()),
          choices.has_value()};
}

/// Formats the reference's value and its error bound for a message, as in "1.5
/// (from 1.49 to 1.51)" for a float, or "7 (one of 7, 9)" for an integer.
static std::string describeExpected(const Scalar &expected, Type type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (isa<FloatType>(type)) {
    auto print = [&](double x) {
      return llvm::format("%.*g", type.isF64() ? 17 : 9, x);
    };
    stream << print(FloatFormat(type).decode(expected.bits));
    if (Range range = getRange(expected, type); range.low < range.high)
      stream << " (from " << print(range.low) << " to " << print(range.high)
             << ")";
    return text;
  }
  auto print = [&](int64_t x) {
    bool isSigned = !type.isUnsignedInteger() && !type.isInteger(1);
    APInt(getBitWidth(type), x, /*isSigned=*/true).print(stream, isSigned);
  };
  print(expected.bits.getSExtValue());
  constexpr size_t kMostListed = 4;
  if (Doubt::Choices choices = *getChoices(expected); choices.size() > 1) {
    stream << " (one of ";
    llvm::interleaveComma(ArrayRef(choices).take_front(kMostListed), stream,
                          print);
    stream << (choices.size() > kMostListed ? ", ...)" : ")");
  }
  return text;
}

PoolVerdict judge(const View &found, const View &expected,
                  double inputMagnitude, bool trustsBounds) {
  Type type = expected.getElementType();
  double typical = std::max(inputMagnitude, getTypicalMagnitude(expected));
  PoolVerdict verdict = {};
  int64_t number = 0;
  for (ArrayRef<int64_t> position : Positions(expected.sizes)) {
    Scalar value = found.load(position), wanted = expected.load(position);
    Finding finding = isa<FloatType>(type)
                          ? compareFloats(value, wanted, type, typical)
                          : compareIntegers(value, wanted);
    verdict.unequal += !finding.isEqual;
    if (!finding.isAllowed && trustsBounds) {
      if (verdict.wrong++ == 0) {
        verdict.firstWrong = number;
        describeExpected(wanted, type)
            .copy(verdict.expected, sizeof(verdict.expected) - 1);
      }
    } else if (!finding.isAllowed || !finding.hasUsefulBound) {
      ++verdict.unbounded;
    } else {
      verdict.tolerance = std::max(verdict.tolerance, finding.tolerance);
    }
    ++number;
  }
  return verdict;
}

} // namespace mlir::pool::interpreter
