#include "Reference/Interpreter/Scalar.h"

#include "llvm/ADT/Sequence.h"

namespace mlir::pool::interpreter {

unsigned getBitWidth(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getBitWidth(complex.getElementType());
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

static APFloat convertToNearest(APFloat value, const llvm::fltSemantics &to) {
  bool isInexact = false;
  value.convert(to, APFloat::rmNearestTiesToEven, &isInexact);
  return value;
}

// f32 and f64 have fast paths, because converting with `APFloat` is several
// times slower.
double FloatFormat::decode(const APInt &bits) const {
  if (semantics == &APFloat::IEEEsingle())
    return bits.bitsToFloat();
  if (semantics == &APFloat::IEEEdouble())
    return bits.bitsToDouble();
  return convertToNearest(APFloat(*semantics, bits), APFloat::IEEEdouble())
      .convertToDouble();
}

APInt FloatFormat::encode(double value) const {
  if (semantics == &APFloat::IEEEsingle())
    return APInt::floatToBits(static_cast<float>(value));
  if (semantics == &APFloat::IEEEdouble())
    return APInt::doubleToBits(value);
  return convertToNearest(APFloat(value), *semantics).bitcastToAPInt();
}

std::optional<Doubt::Choices> getChoices(const Scalar &integer) {
  if (integer.bits.getBitWidth() > 64)
    return std::nullopt;
  if (!integer.doubt)
    return Doubt::Choices{integer.bits.getSExtValue()};
  // Through a `memref.view`, the doubt may have been stored for a value of
  // another type. So the choices are used only if they include this integer's
  // value and fit its width.
  const auto *choices = std::get_if<Doubt::Choices>(&integer.doubt->values);
  if (choices && llvm::is_contained(*choices, integer.bits.getSExtValue()) &&
      llvm::isIntN(integer.bits.getBitWidth(), choices->front()) &&
      llvm::isIntN(integer.bits.getBitWidth(), choices->back()))
    return *choices;
  return std::nullopt;
}

DoubtPtr doubtAmong(Doubt::Choices choices, const APInt &bits) {
  choices.push_back(bits.getSExtValue());
  llvm::sort(choices);
  choices.erase(llvm::unique(choices), choices.end());
  if (choices.size() > Doubt::kMaxChoices)
    return Doubt::get(Doubt::Anything());
  return choices.size() == 1 ? nullptr : Doubt::get(std::move(choices));
}

static Range getIntegerRange(const Scalar &integer, bool isUnsigned) {
  if (!integer.doubt)
    return Range::of(integer.bits.roundToDouble(!isUnsigned));
  unsigned width = integer.bits.getBitWidth();
  std::optional<Doubt::Choices> choices = getChoices(integer);
  if (!choices) {
    double count = std::ldexp(1.0, static_cast<int>(width));
    return isUnsigned ? Range{0, count - 1} : Range{-count / 2, count / 2 - 1};
  }
  Range range;
  for (int64_t choice : *choices)
    range.include(getIntegerRange({APInt(width, choice, true)}, isUnsigned));
  return range;
}

Range getRange(const Scalar &scalar, Type type, bool isUnsigned) {
  if (!isa<FloatType>(type))
    return getIntegerRange(scalar, isUnsigned);
  if (!scalar.doubt)
    return Range::of(FloatFormat(type).decode(scalar.bits));
  const auto *range = std::get_if<Range>(&scalar.doubt->values);
  return range ? *range : Range::everything();
}

static DoubtPtr doubtWithinIntegers(Range range, const APInt &bits,
                                    bool isUnsigned) {
  // Above 2^53, a double cannot represent every integer.
  constexpr double kLargestExact = 0x1p53;
  Scalar anything{bits, Doubt::get(Doubt::Anything())};
  Range possible = getIntegerRange(anything, isUnsigned);
  if (range.mayBeNaN || !range.hasNumbers() || bits.getBitWidth() > 64 ||
      range.low < std::max(possible.low, -kLargestExact) ||
      range.high > std::min(possible.high, kLargestExact) ||
      range.high - range.low >= Doubt::kMaxChoices)
    return anything.doubt;
  Doubt::Choices choices;
  for (int64_t value : llvm::seq_inclusive<int64_t>(range.low, range.high))
    choices.push_back(llvm::SignExtend64(value, bits.getBitWidth()));
  return doubtAmong(std::move(choices), bits);
}

DoubtPtr doubtWithin(Range range, const APInt &bits, Type type,
                     bool isUnsigned) {
  if (!isa<FloatType>(type)) {
    if (!range.mayBeNaN && range.low == range.high &&
        range.low == bits.roundToDouble(!isUnsigned))
      return nullptr;
    return doubtWithinIntegers(range, bits, isUnsigned);
  }
  range.include(getRange({bits}, type));
  // A range of a single number needs no doubt, unless that number is zero: then
  // the doubt records that the sign may differ.
  bool isOneNumber = range.low == range.high && range.low != 0;
  if (range.mayBeNaN ? !range.hasNumbers() : isOneNumber)
    return nullptr;
  return Doubt::get(range);
}

Scalar allowAlso(const Scalar &scalar, const Scalar &other, Type type) {
  if (!other.doubt && other.bits == scalar.bits)
    return scalar;
  if (auto complex = dyn_cast<ComplexType>(type)) {
    auto allowPart = [&](unsigned part) {
      return allowAlso(getPart(scalar, part), getPart(other, part),
                       complex.getElementType());
    };
    return makeComplex(allowPart(0), allowPart(1));
  }
  if (isa<FloatType>(type)) {
    Range range = getRange(scalar, type);
    range.include(getRange(other, type));
    return {scalar.bits, doubtWithin(range, scalar.bits, type)};
  }
  std::optional<Doubt::Choices> choices = getChoices(scalar);
  std::optional<Doubt::Choices> others = getChoices(other);
  if (!choices || !others)
    return {scalar.bits, Doubt::get(Doubt::Anything())};
  llvm::append_range(*choices, *others);
  return {scalar.bits, doubtAmong(std::move(*choices), scalar.bits)};
}

Scalar makeComplex(const Scalar &real, const Scalar &imaginary) {
  Scalar complex{imaginary.bits.concat(real.bits)};
  if (real.doubt || imaginary.doubt)
    complex.doubt = Doubt::get(Doubt::Parts{real.doubt, imaginary.doubt});
  return complex;
}

Scalar getPart(const Scalar &complex, unsigned part) {
  unsigned width = complex.bits.getBitWidth() / 2;
  const auto *parts = complex.doubt
                          ? std::get_if<Doubt::Parts>(&complex.doubt->values)
                          : nullptr;
  return {complex.bits.extractBits(width, part * width),
          parts ? (*parts)[part] : complex.doubt};
}

} // namespace mlir::pool::interpreter
