#include "Conversion/PoolToCore/ScalarRegions.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pool {

void makeMaximum(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry) {
  // The identity of `maxnumf` is NaN, but an empty window gives -inf.
  if (!ignoresNaN(core.getCombiner()) || !geometry.mayHaveEmptyWindows())
    return;
  setEpilogue(b, core, [&](Value maximum, Value taps) {
    Value least = arith::ConstantOp::create(
        b, getIdentity(Combiner::MaximumF, maximum.getType()));
    return arith::SelectOp::create(b, (Int(b, taps) == 0).get(b), least,
                                   maximum);
  });
}

/// Widens the taps to the type that floats are summed in, then applies `map`.
static void widenTaps(IRBuilder &b, ReduceWindowOp core, bool needsF64,
                      function_ref<Value(Value)> map = nullptr) {
  Type element = getElementTypeOrSelf(core.getInput());
  Type wide =
      needsF64 || element.isF64() ? Type(b.getF64Type()) : b.getF32Type();
  if (element == wide && !map)
    return;
  setPrologue(b, core, [&](Value tap) {
    Value widened = castFloat(b, tap, wide);
    return map ? map(widened) : widened;
  });
}

/// An empty window sums to 0, so it may be divided by anything but that.
static Int getDivisor(IRBuilder &b, const Geometry &geometry,
                      const Average &average, Value taps) {
  if (average.divisor)
    return *average.divisor;
  bool mayBeZero = geometry.mayHaveEmptyWindows() ||
                   isa<IntegerType>(average.element); // in an idle lane
  return mayBeZero ? max(Int(b, taps), 1) : Int(b, taps);
}

static void makeFloatAverage(IRBuilder &b, ReduceWindowOp core,
                             const Geometry &geometry, const Average &average) {
  widenTaps(b, core, average.accumulator && average.accumulator.isF64());
  if (average.divisor == 1 && core.getAccumulatorType() == average.element)
    return;
  setEpilogue(b, core, [&](Value sum, Value taps) {
    // Few CPUs convert vectors of i64.
    bool isNarrow = llvm::isInt<32>(average.divisor.value_or(
        geometry.getWindowVolume().constantOr(kMaxExtent)));
    Value divisor = arith::SIToFPOp::create(
        b, sum.getType(),
        getDivisor(b, geometry, average, taps)
            .getAs(b, b.getIntegerType(isNarrow ? 32 : 64)));
    // A product with the reciprocal would round twice, and the mean of equal
    // integers would not be that integer.
    return castFloat(b, arith::DivFOp::create(b, sum, divisor),
                     average.element);
  });
}

/// Extends or truncates `value`, a signed integer, to `type`.
static Value castInteger(IRBuilder &b, Value value, Type type) {
  unsigned bits = value.getType().getIntOrFloatBitWidth();
  if (bits == type.getIntOrFloatBitWidth())
    return value;
  if (bits < type.getIntOrFloatBitWidth())
    return b.createOrFold<arith::ExtSIOp>(type, value);
  return b.createOrFold<arith::TruncIOp>(type, value);
}

/// TOSA's rounded division by `count` of `sum`, which has up to 64 bits.
static Value divideAsTosa(IRBuilder &b, Value sum, Value count) {
  BitOps ops{b};
  auto constant = [&](int64_t x) { return ops.constant(count, x); };
  Value log2 = arith::SubIOp::create(
      b, constant(64),
      math::CountLeadingZerosOp::create(b, ops.apply<arith::SubIOp>(count, 1)));
  Value multiplier = arith::DivUIOp::create(
      b, arith::ShLIOp::create(b, constant((1 << 30) + 1), log2), count);
  auto scale = [&](Value x) -> Value {
    return arith::MulIOp::create(b, castInteger(b, x, count.getType()),
                                 multiplier);
  };
  // Divides `scaled` by 2^(bits + log2), and rounds.
  auto shift = [&](Value scaled, int64_t bits) -> Value {
    Value half =
        arith::ShLIOp::create(b, constant(int64_t(1) << (bits - 1)), log2);
    return arith::ShRSIOp::create(b, arith::AddIOp::create(b, scaled, half),
                                  ops.apply<arith::AddIOp>(log2, bits));
  };
  if (!sum.getType().isInteger(64))
    return shift(scale(sum), 30);

  // The product would overflow. Its low 29 bits do not reach the result, so it
  // is made in two parts that leave them out.
  Value high = scale(ops.apply<arith::ShRSIOp>(sum, 29));
  Value low = scale(ops.apply<arith::AndIOp>(sum, (1 << 29) - 1));
  return shift(
      arith::AddIOp::create(b, high, ops.apply<arith::ShRSIOp>(low, 29)), 1);
}

static bool isZero(Value zeroPoint) {
  return !zeroPoint || matchPattern(zeroPoint, m_Zero());
}

/// The greatest sum that `divideSmallSum` takes.
static constexpr int64_t kMaxSmallSum = 1 << 18;

/// TOSA's division rounds to the nearest, and halves away from zero. So does a
/// reciprocal that is too large by 2^-20: that is more than the rounding
/// errors, and moves no quotient by as much as 1 / (2 * count).
static Value divideSmallSum(IRBuilder &b, Value sum, Int count) {
  Type f32 = b.getF32Type();
  Type i32 = b.getI32Type();
  sum = castInteger(b, sum, i32);
  Value reciprocal = arith::DivFOp::create(
      b, createFloatSplat(b, f32, 1 + 0x1p-20),
      arith::SIToFPOp::create(b, f32, count.getAs(b, i32)));
  Value quotient = arith::MulFOp::create(
      b, arith::SIToFPOp::create(b, f32, sum), reciprocal);
  // A truncation, unlike a rounding, is the same in every floating-point mode.
  BitOps ops{b};
  Value sign = ops.apply<arith::AndIOp>(sum, INT32_MIN);
  Value half = bitcast(
      b, ops.apply<arith::OrIOp>(sign, llvm::bit_cast<int32_t>(0.5F)), f32);
  return arith::FPToSIOp::create(b, i32,
                                 arith::AddFOp::create(b, quotient, half));
}

/// The most bytes whose sum fits in an i16, less any zero point.
static constexpr int64_t kMaxShortWindow = 128;

/// Divides the sum of such a window by its `count`, in fixed point with 23
/// bits of fraction. The reciprocal is rounded up, for the reason above, and by
/// too little to move a quotient by 1 / (2 * count).
static Value divideShortSum(IRBuilder &b, Value sum, Int count) {
  constexpr int64_t kFraction = 23;
  BitOps ops{b};
  Type f32 = b.getF32Type();
  Type i32 = b.getI32Type();
  // CPUs divide vectors of floats, but not of integers.
  Value reciprocal = arith::FPToSIOp::create(
      b, i32,
      arith::DivFOp::create(
          b, createFloatSplat(b, f32, 1 << kFraction),
          arith::SIToFPOp::create(b, f32, count.getAs(b, i32))));
  Value quotient = arith::MulIOp::create(
      b, castInteger(b, sum, i32), ops.apply<arith::AddIOp>(reciprocal, 1));
  return ops.apply<arith::ShRSIOp>(
      ops.apply<arith::AddIOp>(quotient, 1 << (kFraction - 1)), kFraction);
}

/// Whether the sum may need more than the 32 bits that TOSA gives it.
static bool needsWideSum(const Geometry &geometry, const Average &average) {
  if (average.accumulator)
    return false;
  auto type = cast<IntegerType>(average.element);
  Int zeroPoint = readZeroPoint(average.inputZeroPoint);
  // The zero point that is furthest from some element allows the fewest taps.
  if (zeroPoint.isUnknown())
    zeroPoint = type.isUnsigned() ? 0 : llvm::minIntN(type.getWidth());
  return !(geometry.getWindowVolume() <= getMostTapsInI32(type, zeroPoint))
              .isTrue();
}

static void makeIntegerAverage(IRBuilder &b, ReduceWindowOp core,
                               const Geometry &geometry,
                               const Average &average) {
  unsigned bits = average.element.getIntOrFloatBitWidth();
  bool isUnsigned = average.element.isUnsignedInteger();
  // A vector holds twice as many sums of 16 bits.
  bool isShort =
      bits == 8 && (geometry.getWindowVolume() <= kMaxShortWindow).isTrue();
  Type wide = b.getIntegerType(isShort ? 16 : 32);
  setPrologue(b, core, [&](Value tap) -> Value {
    Value widened = isUnsigned ? arith::ExtUIOp::create(b, wide, tap)
                               : castInteger(b, tap, wide);
    if (average.inputZeroPoint)
      widened = arith::SubIOp::create(
          b, widened, castInteger(b, average.inputZeroPoint, wide));
    return needsWideSum(geometry, average)
               ? castInteger(b, widened, b.getI64Type())
               : widened;
  });

  Bool isSmall = (geometry.getWindowVolume() <= kMaxSmallSum >> bits) &
                 (average.divisor.value_or(1) <= kMaxSmallSum);
  // Only a sum that is not divided by its own count can be near i32's limits.
  if (average.divisor && !isSmall.isTrue())
    isSmall = false;
  setEpilogue(b, core, [&](Value sum, Value taps) {
    Type i64 = b.getI64Type();
    Int count = getDivisor(b, geometry, average, taps);
    Value mean;
    if (isShort && !average.divisor)
      mean = divideShortSum(b, sum, count);
    else if (!isSmall.isFalse())
      mean = divideSmallSum(b, sum, count);
    if (!isSmall.isTrue()) {
      Value exact = divideAsTosa(b, sum, count.getAs(b, i64));
      mean =
          mean ? arith::SelectOp::create(b, isSmall.get(b), mean,
                                         castInteger(b, exact, mean.getType()))
               : exact;
    }
    // The mean of values lies between them.
    if (!average.divisor && isZero(average.inputZeroPoint) &&
        isZero(average.outputZeroPoint))
      return castInteger(b, mean, b.getIntegerType(bits));
    if (!average.divisor)
      mean = castInteger(b, mean, wide);
    Type type = mean.getType();
    if (average.outputZeroPoint)
      mean = arith::AddIOp::create(
          b, mean, castInteger(b, average.outputZeroPoint, type));
    int64_t least = isUnsigned ? 0 : llvm::minIntN(bits);
    int64_t most = least + (int64_t(1) << bits) - 1;
    mean = arith::MaxSIOp::create(b, mean, createIntSplat(b, type, least));
    mean = arith::MinSIOp::create(b, mean, createIntSplat(b, type, most));
    return castInteger(b, mean, b.getIntegerType(bits));
  });
}

void makeAverage(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry,
                 const Average &average) {
  if (isa<FloatType>(average.element))
    makeFloatAverage(b, core, geometry, average);
  else
    makeIntegerAverage(b, core, geometry, average);
  if (average.countsPadding && !average.divisor)
    core.getPadValueMutable().assign(
        arith::ConstantOp::create(b, b.getZeroAttr(core.getAccumulatorType())));
}

Value raise(IRBuilder &b, Value base, double exponent) {
  if (exponent == 0)
    return createFloatSplat(b, base.getType(), 1);
  if (exponent < 0)
    return arith::DivFOp::create(b, raise(b, base, 0),
                                 raise(b, base, -exponent));
  if (exponent == 1)
    return base;
  if (exponent == 0.5)
    return math::SqrtOp::create(b, base);
  // `powf` is a library call for each lane.
  if (exponent > 64 || exponent != std::floor(exponent))
    return math::PowFOp::create(b, base,
                                createFloatSplat(b, base.getType(), exponent));
  Value root = raise(b, base, std::floor(exponent / 2));
  Value square = arith::MulFOp::create(b, root, root);
  return std::fmod(exponent, 2) == 0 ? square
                                     : arith::MulFOp::create(b, square, base);
}

Type getPowerType(Type element, double p) {
  // Higher powers of everyday values leave the range of f32.
  Builder b(element.getContext());
  return p > 2 || element.isF64() ? b.getF64Type() : b.getF32Type();
}

void sumPowers(IRBuilder &b, ReduceWindowOp core, double p) {
  Type wide = getPowerType(getElementTypeOrSelf(core.getInput()), p);
  widenTaps(b, core, wide.isF64(), [&](Value tap) {
    return raise(b, math::AbsFOp::create(b, tap), p);
  });
}

void makeLpNorm(IRBuilder &b, ReduceWindowOp core, double p) {
  sumPowers(b, core, p);
  setEpilogue(b, core, [&](Value sum, Value) {
    return castFloat(b, raise(b, sum, 1 / p),
                     getElementTypeOrSelf(core.getInput()));
  });
}

} // namespace mlir::pool
