#include "Reference/Interpreter/Ops/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::pool::interpreter {

using Reals = ArrayRef<double>;

bool convertsUnsigned(Operation *op) {
  return isa<arith::UIToFPOp, arith::FPToUIOp>(op);
}

/// Computes `arith.maximumf`: the result is NaN if either operand is, and -0
/// counts as less than +0.
static double maximumOfReals(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return a + b;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

static double minimumOfReals(double a, double b) {
  return -maximumOfReals(-a, -b);
}

static RealFunction getUnaryFunction(StringRef name) {
  using Unary = double (*)(double);
  Unary function =
      llvm::StringSwitch<Unary>(name)
          .Cases({"arith.extf", "arith.truncf", "arith.sitofp", "arith.uitofp"},
                 [](double x) { return x; })
          .Cases({"arith.fptosi", "arith.fptoui", "math.trunc"}, std::trunc)
          .Case("arith.negf", [](double x) { return -x; })
          .Case("math.absf", std::fabs)
          .Case("math.acos", std::acos)
          .Case("math.acosh", std::acosh)
          .Case("math.asin", std::asin)
          .Case("math.asinh", std::asinh)
          .Case("math.atan", std::atan)
          .Case("math.atanh", std::atanh)
          .Case("math.cbrt", std::cbrt)
          .Case("math.ceil", std::ceil)
          .Case("math.cos", std::cos)
          .Case("math.cosh", std::cosh)
          .Case("math.erf", std::erf)
          .Case("math.erfc", std::erfc)
          .Case("math.exp", std::exp)
          .Case("math.exp2", std::exp2)
          .Case("math.expm1", std::expm1)
          .Case("math.floor", std::floor)
          .Case("math.isfinite",
                [](double x) -> double { return std::isfinite(x); })
          .Case("math.isinf", [](double x) -> double { return std::isinf(x); })
          .Case("math.isnan", [](double x) -> double { return std::isnan(x); })
          .Case("math.log", std::log)
          .Case("math.log10", std::log10)
          .Case("math.log1p", std::log1p)
          .Case("math.log2", std::log2)
          .Case("math.round", std::round)
          .Case("math.roundeven", std::nearbyint)
          .Case("math.rsqrt", [](double x) { return 1 / std::sqrt(x); })
          .Case("math.sin", std::sin)
          .Case("math.sinh", std::sinh)
          .Case("math.sqrt", std::sqrt)
          .Case("math.tan", std::tan)
          .Case("math.tanh", std::tanh)
          .Default(nullptr);
  if (!function)
    return nullptr;
  return [=](Reals x) { return function(x[0]); };
}

static RealFunction getBinaryFunction(StringRef name) {
  using Binary = double (*)(double, double);
  Binary function =
      llvm::StringSwitch<Binary>(name)
          .Case("arith.addf", [](double a, double b) { return a + b; })
          .Case("arith.subf", [](double a, double b) { return a - b; })
          .Case("arith.mulf", [](double a, double b) { return a * b; })
          .Case("arith.divf", [](double a, double b) { return a / b; })
          .Case("arith.remf", std::fmod)
          .Case("arith.maximumf", maximumOfReals)
          .Case("arith.minimumf", minimumOfReals)
          .Case("arith.maxnumf", std::fmax)
          .Case("arith.minnumf", std::fmin)
          .Case("math.atan2", std::atan2)
          .Case("math.copysign", std::copysign)
          .Cases({"math.powf", "math.fpowi"}, std::pow)
          .Default(nullptr);
  if (!function)
    return nullptr;
  return [=](Reals x) { return function(x[0], x[1]); };
}

RealFunction getRealFunction(OpResult result) {
  Operation *op = result.getOwner();
  if (auto comparison = dyn_cast<arith::CmpFOp>(op)) {
    auto holds = [&](double a, double b) {
      return arith::applyCmpPredicate(comparison.getPredicate(), APFloat(a),
                                      APFloat(b));
    };
    return
        [ifLess = holds(0, 1), ifEqual = holds(0, 0), ifGreater = holds(1, 0),
         ifUnordered = holds(0, NAN)](Reals x) -> double {
          if (std::isunordered(x[0], x[1]))
            return ifUnordered;
          return x[0] == x[1] ? ifEqual : x[0] < x[1] ? ifLess : ifGreater;
        };
  }
  if (isa<math::IsNormalOp>(op)) {
    FloatFormat format(getElementTypeOrSelf(op->getOperand(0)));
    double least = std::ldexp(
        1.0, std::max(APFloat::semanticsMinExponent(*format.semantics), -1074));
    return [=](Reals x) -> double {
      return std::isfinite(x[0]) && std::abs(x[0]) >= least;
    };
  }
  if (isa<math::FmaOp>(op) || op->getName().getStringRef() == "vector.fma")
    return [](Reals x) { return std::fma(x[0], x[1], x[2]); };
  if (isa<math::ClampFOp>(op))
    return [](Reals x) {
      return minimumOfReals(maximumOfReals(x[0], x[1]), x[2]);
    };
  if (isa<math::SincosOp>(op))
    return getUnaryFunction(result.getResultNumber() ? "math.cos" : "math.sin");
  StringRef name = op->getName().getStringRef();
  return op->getNumOperands() == 1 ? getUnaryFunction(name)
                                   : getBinaryFunction(name);
}

/// Returns the function of a conversion to or from a float type, or null if
/// `op` is not one. It converts directly with `APFloat`, because going through
/// a `double` could round twice and give a different result.
static BitFunction getConversion(Operation *op, Type from, Type to) {
  bool isUnsigned = convertsUnsigned(op);
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op))
    return [=, format = FloatFormat(to)](ArrayRef<Scalar> x) {
      APFloat value(*format.semantics);
      value.convertFromAPInt(x[0].bits, !isUnsigned,
                             APFloat::rmNearestTiesToEven);
      return value.bitcastToAPInt();
    };
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return [=, format = FloatFormat(from)](ArrayRef<Scalar> x) -> APInt {
      llvm::APSInt integer(getBitWidth(to), isUnsigned);
      bool isExact = false;
      APFloat(*format.semantics, x[0].bits)
          .convertToInteger(integer, APFloat::rmTowardZero, &isExact);
      return integer;
    };
  if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
    return nullptr;

  // LLVM's rounding modes, indexed by the value of `arith::RoundingMode`.
  constexpr llvm::RoundingMode kModes[] = {
      APFloat::rmNearestTiesToEven, APFloat::rmTowardNegative,
      APFloat::rmTowardPositive, APFloat::rmTowardZero,
      APFloat::rmNearestTiesToAway};
  llvm::RoundingMode mode = kModes[0];
  if (auto truncation = dyn_cast<arith::TruncFOp>(op);
      truncation && truncation.getRoundingmode())
    mode = kModes[llvm::to_underlying(*truncation.getRoundingmode())];
  return [mode, source = FloatFormat(from),
          target = FloatFormat(to)](ArrayRef<Scalar> x) {
    APFloat value(*source.semantics, x[0].bits);
    bool isInexact = false;
    value.convert(*target.semantics, mode, &isInexact);
    return value.bitcastToAPInt();
  };
}

/// Returns a function that computes `op` with `APFloat`, or null if `op` is not
/// one of the basic ops below. It serves f80 and f128, which would lose
/// precision in a `double`.
static BitFunction getWideFunction(Operation *op, FloatFormat format) {
  using Wide = const APFloat &;
  auto onFloats = [=](auto function) -> BitFunction {
    return [=](ArrayRef<Scalar> x) -> APInt {
      auto result = function(APFloat(*format.semantics, x.front().bits),
                             APFloat(*format.semantics, x.back().bits));
      if constexpr (std::is_same_v<decltype(result), bool>)
        return APInt(1, result);
      else
        return result.bitcastToAPInt();
    };
  };
  if (isa<arith::AddFOp>(op))
    return onFloats(std::plus<>());
  if (isa<arith::SubFOp>(op))
    return onFloats(std::minus<>());
  if (isa<arith::MulFOp>(op))
    return onFloats(std::multiplies<>());
  if (isa<arith::DivFOp>(op))
    return onFloats(std::divides<>());
  if (isa<arith::NegFOp>(op))
    return onFloats([](Wide a, Wide) { return -a; });
  if (isa<math::AbsFOp>(op))
    return onFloats([](Wide a, Wide) { return abs(a); });
  if (isa<arith::MaximumFOp>(op))
    return onFloats(llvm::maximum);
  if (isa<arith::MinimumFOp>(op))
    return onFloats(llvm::minimum);
  if (isa<arith::MaxNumFOp>(op))
    return onFloats(llvm::maxnum);
  if (isa<arith::MinNumFOp>(op))
    return onFloats(llvm::minnum);
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    return onFloats([predicate = comparison.getPredicate()](Wide a, Wide b) {
      return arith::applyCmpPredicate(predicate, a, b);
    });
  return nullptr;
}

BitFunction getFloatFunction(OpResult result) {
  RealFunction function = getRealFunction(result);
  if (!function)
    return nullptr;
  Operation *op = result.getOwner();
  Type from = getElementTypeOrSelf(op->getOperand(0));
  Type to = getElementTypeOrSelf(result);
  if (BitFunction conversion = getConversion(op, from, to))
    return conversion;
  FloatFormat format(from);
  if (BitFunction wide = getWideFunction(op, format);
      wide && format.isWiderThanDouble())
    return wide;

  // Compute in `double`, and round to the result type. For f32 and narrower
  // types that rounds twice, but a double has more than twice their precision,
  // so a sum, a product, a quotient or a square root still comes out correctly
  // rounded.
  return [=, isTest = to.isInteger(1),
          hasIntegerExponent = isa<math::FPowIOp>(op)](ArrayRef<Scalar> x) {
    std::array<double, 3> reals{};
    for (size_t i = 0; i < x.size(); ++i)
      reals[i] = i == 1 && hasIntegerExponent ? x[i].bits.signedRoundToDouble()
                                              : format.decode(x[i].bits);
    double real = function(reals);
    return isTest ? APInt(1, real != 0) : format.encode(real);
  };
}

} // namespace mlir::pool::interpreter
