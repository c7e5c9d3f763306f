#include "Reference/Interpreter/Bounds/ScalarBounds.h"

#include "Reference/Interpreter/Bounds/Rounding.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::interpreter {

static bool hasDoubts(ArrayRef<Scalar> operands) {
  return llvm::any_of(operands, [](const Scalar &x) { return bool(x.doubt); });
}

/// An op on integers is exact, so it is run on all choices of its operands.
static DoubtPtr tryAllChoices(const BitFunction &compute, Type type,
                              ArrayRef<Scalar> operands, const APInt &bits) {
  // More combinations than this take too long for one element.
  constexpr int64_t kMaxCombinations = 4 * Doubt::kMaxChoices;
  if (!hasDoubts(operands))
    return nullptr;
  SmallVector<Doubt::Choices> choices;
  Indices counts;
  for (const Scalar &operand : operands) {
    choices.push_back(getChoices(operand).value_or(Doubt::Choices()));
    counts.push_back(static_cast<int64_t>(choices.back().size()));
  }
  int64_t count = View::countElements(counts);
  if (count == 0 || count > kMaxCombinations || bits.getBitWidth() > 64)
    return Doubt::get(Doubt::Anything());

  Doubt::Choices integers;
  Range reals;
  SmallVector<Scalar> x(operands);
  for (ArrayRef<int64_t> picks : Positions(counts)) {
    for (auto [operand, among, pick] : llvm::zip_equal(x, choices, picks))
      operand = {APInt(operand.bits.getBitWidth(), among[pick], true)};
    std::optional<APInt> result = compute(x);
    if (result && isa<FloatType>(type))
      reals.include(getRange({*result}, type));
    else if (result)
      integers.push_back(result->getSExtValue());
  }
  return isa<FloatType>(type) ? doubtWithin(reals, bits, type)
                              : doubtAmong(std::move(integers), bits);
}

namespace {
/// The arguments of `Rounding::round`.
struct Accuracy {
  double ulps = 0;
  double margin = 0;
};
} // namespace

static bool neverRounds(Operation *op) {
  return isa<arith::NegFOp, arith::ExtFOp, arith::MaximumFOp, arith::MinimumFOp,
             arith::MaxNumFOp, arith::MinNumFOp, math::AbsFOp, math::CopySignOp,
             math::ClampFOp, math::CeilOp, math::FloorOp, math::RoundOp,
             math::RoundEvenOp, math::TruncOp>(op);
}

/// For a GPU, this follows the table of precisions in Vulkan's specification.
static Accuracy getAccuracy(Operation *op, const Rounding &rounding) {
  bool isGpu = rounding.device == Device::Gpu;
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  bool isFast =
      flagged && flagged.getFastMathFlagsAttr() &&
      flagged.getFastMathFlagsAttr().getValue() != arith::FastMathFlags::none;
  // Rounding outwards covers these, but not where the bounds themselves are no
  // finer than the type.
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::TruncFOp,
          arith::SIToFPOp, arith::UIToFPOp, math::FmaOp, vector::FMAOp>(op) ||
      (isa<arith::RemFOp>(op) && !isGpu))
    return {getBitWidth(rounding.type) >= 64 || isFast ? 1.0 : 0.0};
  if (isa<arith::DivFOp, math::SqrtOp>(op))
    return {isGpu || isFast ? rounding.getDivisionUlps() : 0};
  if (!isGpu)
    return {8};
  double scale = rounding.getDivisionUlps() / 5;
  if (isa<math::ExpOp, math::Exp2Op, math::PowFOp, math::FPowIOp,
          math::RsqrtOp>(op))
    return {256 * scale};
  if (isa<math::SinOp, math::CosOp, math::SincosOp, math::TanOp, math::AsinOp,
          math::AcosOp, math::AtanOp, math::Atan2Op, arith::RemFOp>(op))
    return {4096 * scale, 0x1p-11};
  return {256 * scale, 0x1p-20};
}

/// What `mapRanges` misses of an op that turns or jumps between its points.
static Range allowTurns(Operation *op, ArrayRef<Range> x, Range found) {
  double width = x[0].high - x[0].low;
  if (isa<math::SinOp, math::CosOp, math::SincosOp>(op) && width > 0) {
    // The second derivative is at most 1.
    double sag = width * width / 8;
    return {std::max(found.low - sag, -1.0), std::min(found.high + sag, 1.0),
            found.mayBeNaN};
  }
  if (isa<math::TanOp>(op) &&
      (width > 1 || std::tan(x[0].low) > std::tan(x[0].high)))
    return Range::everything();
  if (isa<arith::RemFOp>(op)) {
    Range quotient = mapRanges(
        [](ArrayRef<double> y) { return std::trunc(y[0] / y[1]); }, x);
    if (quotient.low < quotient.high)
      return Range::everything();
  }
  return found;
}

namespace {
/// For an op that takes or gives floats.
class RealBound {
public:
  RealBound(OpResult result, RealFunction function);
  DoubtPtr operator()(ArrayRef<Scalar> operands, const APInt &bits,
                      Device device) const;

private:
  Range getExactRange(ArrayRef<Scalar> operands, Device device) const;

  Operation *op;
  RealFunction function;
  Type type;
  SmallVector<Type, 3> operandTypes;
  bool isUnsigned;
  /// Whether exact operands always give one result.
  bool isExact;
  /// By device. Empty if the op does not round.
  SmallVector<std::pair<Rounding, Accuracy>, 2> errors;
};
} // namespace

RealBound::RealBound(OpResult result, RealFunction function)
    : op(result.getOwner()), function(std::move(function)),
      type(getElementTypeOrSelf(result)), isUnsigned(convertsUnsigned(op)) {
  for (Value operand : op->getOperands())
    operandTypes.push_back(getElementTypeOrSelf(operand));
  if (isa<FloatType>(type) && !neverRounds(op))
    for (Device device : {Device::Cpu, Device::Gpu})
      errors.emplace_back(Rounding(type, device),
                          getAccuracy(op, Rounding(type, device)));
  // A float that the integer cannot hold converts to anything, and `maxnumf`
  // may give either of two zeros.
  isExact = errors.empty() && !isa<arith::FPToSIOp, arith::FPToUIOp,
                                   arith::MaxNumFOp, arith::MinNumFOp>(op);
}

Range RealBound::getExactRange(ArrayRef<Scalar> operands, Device device) const {
  SmallVector<Range, 3> x;
  for (auto [operand, from] : llvm::zip_equal(operands, operandTypes)) {
    x.push_back(getRange(operand, from, isUnsigned));
    if (!errors.empty())
      x.back() =
          errors[llvm::to_underlying(device)].first.allowFlushing(x.back());
  }
  // Both sides of `x * x` or of `x != x` are the same number, whichever it is.
  if (x.size() == 2 && op->getOperand(0) == op->getOperand(1))
    return mapRanges([&](ArrayRef<double> y) { return function({y[0], y[0]}); },
                     x[0]);
  return allowTurns(op, x, mapRanges(function, x));
}

DoubtPtr RealBound::operator()(ArrayRef<Scalar> operands, const APInt &bits,
                               Device device) const {
  if (isExact && !hasDoubts(operands))
    return nullptr;
  Range range = getExactRange(operands, device);
  if (!errors.empty()) {
    auto [rounding, accuracy] = errors[llvm::to_underlying(device)];
    // A GPU may round the product of a multiply-add.
    if (operands.size() == 3 && device == Device::Gpu && range.hasNumbers()) {
      Range addend = getRange(operands[2], type);
      accuracy.margin = rounding.epsilon * std::max({range.high - addend.low,
                                                     addend.high - range.low});
    }
    range = rounding.round(range, accuracy.ulps, accuracy.margin);
  }
  return doubtWithin(range, bits, type, isUnsigned || type.isInteger(1));
}

BoundFunction getBoundFunction(OpResult result, const BitFunction &compute) {
  if (RealFunction function = getRealFunction(result))
    return RealBound(result, std::move(function));
  bool isShift =
      isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(result.getOwner());
  return [=, type = getElementTypeOrSelf(result)](ArrayRef<Scalar> operands,
                                                  const APInt &bits, Device) {
    if (isShift && operands[1].bits.uge(bits.getBitWidth()))
      return Doubt::get(Doubt::Anything());
    return tryAllChoices(compute, type, operands, bits);
  };
}

} // namespace mlir::pool::interpreter
