// An op on floats is bounded by interval arithmetic, and an op on integers by
// trying every possible value of its operands. Scalar.h defines `Range`,
// *doubt* and the *choices* of an integer.

#include "Reference/Interpreter/Bounds/ScalarBounds.h"

#include "Reference/Interpreter/Bounds/Rounding.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool::interpreter {

static bool hasDoubts(ArrayRef<Scalar> operands) {
  return llvm::any_of(operands, [](const Scalar &x) { return bool(x.doubt); });
}

/// Returns the doubt of the result of an integer op or a bit cast, which was
/// computed as `bits`. Such an op adds no error of its own, so its possible
/// results are found by running it on every combination of the possible values
/// of its operands.
static DoubtPtr tryAllChoices(const BitFunction &compute, Type type,
                              ArrayRef<Scalar> operands, const APInt &bits) {
  // An element whose operands have more combinations than this gets no bound,
  // because trying them all would take too long.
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
/// The error that an op may have before its result is rounded: a relative part
/// in ulps, and an absolute part. `Rounding::round` takes the two.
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

/// Returns the error that the float op `op` may have. For a GPU, the figures
/// follow the table of precisions in Vulkan's specification.
static Accuracy getAccuracy(Operation *op, const Rounding &rounding) {
  bool isGpu = rounding.device == Device::Gpu;
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  bool isFast =
      flagged && flagged.getFastMathFlagsAttr() &&
      flagged.getFastMathFlagsAttr().getValue() != arith::FastMathFlags::none;
  // These ops are correctly rounded, and `Rounding::round` already allows for
  // that by rounding each end of the range outwards. One more ulp is needed
  // with fast-math flags, and for f64 and wider types, where the doubles that
  // the range is computed in have a rounding error as large as the op's own.
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::TruncFOp,
          arith::SIToFPOp, arith::UIToFPOp, math::FmaOp, vector::FMAOp>(op) ||
      (isa<arith::RemFOp>(op) && !isGpu))
    return {getBitWidth(rounding.type) >= 64 || isFast ? 1.0 : 0.0};
  if (isa<arith::DivFOp, math::SqrtOp>(op))
    return {isGpu || isFast ? rounding.getDivisionUlps() : 0};
  // With `afn`, a power of f64 may have only the precision of f32.
  if (auto power = dyn_cast<math::PowFOp>(op);
      power && rounding.type.isF64() &&
      bitEnumContainsAll(power.getFastmath(), arith::FastMathFlags::afn))
    return {8 * 0x1p29};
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

/// Widens `found`, the range that `mapRanges` gave for `op` on the operands
/// `x`, if the op is periodic. `sin`, `cos`, `tan` and `remf` can peak or jump
/// between the few points that `mapRanges` evaluates.
static Range allowTurns(Operation *op, ArrayRef<Range> x, Range found) {
  double width = x[0].high - x[0].low;
  if (isa<math::SinOp, math::CosOp, math::SincosOp>(op) && width > 0) {
    // The second derivative of sin and cos is at most 1 in magnitude, so they
    // stray at most width^2 / 8 from the straight line between two points.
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
/// Computes the error bound of an elementwise op that has a float operand or
/// result. It finds the range of the exact result over the ranges of the
/// operands, and widens that by the op's own rounding error.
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
  /// Whether the op has only one correct result when its operands are exact. It
  /// then needs no bound unless an operand is in doubt.
  bool isExact;
  /// The rounding of the result type and the accuracy of the op, indexed by
  /// `Device`. The list is empty if the op never rounds its result.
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
  // Some ops have several correct results though they never round. Converting a
  // float that is out of the integer's range may give any value, and `maxnumf`
  // and `minnumf` may return either of +0 and -0.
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
  // In `x * x` or `x != x`, both operands are the same number. Letting them
  // vary independently would allow impossible results, such as a negative
  // square.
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
    // A GPU may run an fma as a multiplication and an addition, so allow for
    // the rounding of the product, which is the result minus the addend.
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
      isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp, index::ShlOp,
          index::ShrSOp, index::ShrUOp>(result.getOwner());
  return [=, type = getElementTypeOrSelf(result)](ArrayRef<Scalar> operands,
                                                  const APInt &bits, Device) {
    if (isShift && operands[1].bits.uge(bits.getBitWidth()))
      return Doubt::get(Doubt::Anything());
    return tryAllChoices(compute, type, operands, bits);
  };
}

} // namespace mlir::pool::interpreter
