// The prologues and epilogues of the poolings of floats: maxima, minima,
// averages and Lp norms. A sum is an average with a divisor of 1.

#include "Conversion/PoolToCore/ScalarRegions.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Lanes.h"
#include "Dialect/Utils/LpNorms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

void makeExtremum(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry) {
  // A window without taps gives the combiner's identity. That is already the
  // right value, except for `maxnumf` and `minnumf`, whose identity is NaN.
  if (!ignoresNaN(core.getCombiner()) || !geometry.mayHaveEmptyWindows())
    return;
  Combiner propagating =
      isMax(core.getCombiner()) ? Combiner::MaximumF : Combiner::MinimumF;
  setEpilogue(b, core, [&](Value winner, Value taps) {
    Value infinity = arith::ConstantOp::create(
        b, getIdentity(propagating, winner.getType()));
    Bool isEmpty = Int(b, taps) == 0;
    return arith::SelectOp::create(b, isEmpty.get(b), infinity, winner);
  });
}

/// Emits the divisor of a float average whose window has `taps` taps.
static Value emitFloatDivisor(IRBuilder &b, const Geometry &geometry,
                              const Average &average, Value taps, Type type) {
  // Few CPUs convert vectors of i64 to floats.
  bool fitsInI32 = llvm::isInt<32>(average.divisor.value_or(
      geometry.getWindowVolume().constantOr(kMaxExtent)));
  // The average of a window without taps is 0, and not 0 / 0.
  Int count = average.divisor ? Int(*average.divisor) : Int(b, taps);
  if (!average.divisor && geometry.mayHaveEmptyWindows())
    count = max(count, 1);
  return arith::SIToFPOp::create(
      b, type, count.getAs(b, b.getIntegerType(fitsInI32 ? 32 : 64)));
}

static void makeFloatAverage(IRBuilder &b, ReduceWindowOp core,
                             const Geometry &geometry, const Average &average) {
  bool sumsInF64 = average.element.isF64() ||
                   (average.accumulator && average.accumulator.isF64());
  Type sumType = sumsInF64 ? Type(b.getF64Type()) : b.getF32Type();
  if (average.element != sumType)
    setPrologue(b, core, [&](Value tap) { return castFloat(b, tap, sumType); });
  if (average.divisor == 1 && average.element == sumType)
    return;
  setEpilogue(b, core, [&](Value sum, Value taps) {
    if (average.divisor == 1)
      return castFloat(b, sum, average.element);
    Value divisor = emitFloatDivisor(b, geometry, average, taps, sumType);
    // Multiplying by the reciprocal would round twice, and then the mean of
    // equal whole numbers would not always be that number.
    return castFloat(b, arith::DivFOp::create(b, sum, divisor),
                     average.element);
  });
}

void makeAverage(IRBuilder &b, ReduceWindowOp core, const Geometry &geometry,
                 const Average &average) {
  if (isa<FloatType>(average.element))
    makeFloatAverage(b, core, geometry, average);
  else if (hasExactAverage(average.element))
    makeExactAverage(b, core, average);
  else
    makeIntegerAverage(b, core, geometry, average);
  // With a pad value, the epilogue's number of taps includes the padding.
  if (average.countsPadding && !average.divisor)
    core.getPadValueMutable().assign(
        arith::ConstantOp::create(b, b.getZeroAttr(core.getAccumulatorType())));
}

void makeSumOfPowers(IRBuilder &b, ReduceWindowOp core, double p) {
  Type element = getElementTypeOrSelf(core.getInput());
  setPrologue(b, core, [&](Value tap) {
    return LpNorm{b, element, p}.emitTerm(
        castFloat(b, tap, getPowerType(element, p)));
  });
}

void makeLpNorm(IRBuilder &b, ReduceWindowOp core, double p) {
  makeSumOfPowers(b, core, p);
  Type element = getElementTypeOrSelf(core.getInput());
  setEpilogue(b, core, [&](Value sum, Value) {
    return castFloat(b, LpNorm{b, element, p}.emitRoot(sum), element);
  });
}

} // namespace mlir::pool
