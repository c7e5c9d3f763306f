// Recognizes sums, maxima and minima in the body of a linalg op.
//
// A maximum can be written with comparisons and selects in many ways. The
// result of such a body depends only on how its two values are ordered. So the
// matcher constant-folds the body on one pair of values for each ordering, and
// compares the outcomes with those of each known combiner.

#include "Analysis/CombinerMatcher.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

namespace mlir::pool {

namespace {
/// The ops of `block` that compute `result` from `accumulator` and `tap`.
struct CombiningBody {
  Value result, accumulator, tap;
  Block *block;

  /// The result for two constants, or null if the ops do not fold.
  template <typename AttrT>
  AttrT fold(AttrT oldValue, AttrT tapValue) const {
    return dyn_cast_if_present<AttrT>(
        evaluate(result, block, {{accumulator, oldValue}, {tap, tapValue}}));
  }
};
} // namespace

/// Whether the body only compares and selects its two values. Sampling it
/// proves nothing if it also does arithmetic on them.
static bool onlyComparesAndSelects(const CombiningBody &body) {
  bool isAllowed = true;
  walkSources(body.result, body.block, [&](Value value) {
    if (value == body.accumulator || value == body.tap)
      return false;
    Operation *op = value.getDefiningOp();
    bool isLogic = value.getType().isInteger(1) &&
                   isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                                   arith::ConstantOp>(op);
    isAllowed &=
        isLogic ||
        isa_and_present<arith::CmpFOp, arith::CmpIOp, arith::SelectOp,
                        arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
                        arith::MinNumFOp, arith::MaxSIOp, arith::MinSIOp,
                        arith::MaxUIOp, arith::MinUIOp>(op);
    return true;
  });
  return isAllowed;
}

/// What the maximum or minimum `kind` makes of two integers.
static APInt combineIntegers(Combiner kind, const APInt &old,
                             const APInt &tap) {
  bool isSigned = kind == Combiner::MaxSI || kind == Combiner::MinSI;
  bool tapIsGreater = isSigned ? tap.sgt(old) : tap.ugt(old);
  return tapIsGreater == isMax(kind) ? tap : old;
}

static bool agreesOnIntegers(const CombiningBody &body, Combiner kind) {
  // Pairs of these have every combination of a signed and an unsigned order.
  static constexpr int64_t kSamples[] = {-2, -1, 1, 2};
  for (int64_t oldSample : kSamples)
    for (int64_t tapSample : kSamples) {
      auto old = IntegerAttr::get(body.tap.getType(), oldSample);
      auto tap = IntegerAttr::get(body.tap.getType(), tapSample);
      IntegerAttr found = body.fold(old, tap);
      if (!found || found.getValue() !=
                        combineIntegers(kind, old.getValue(), tap.getValue()))
        return false;
    }
  return true;
}

static std::optional<PoolingCombiner>
classifyOnIntegers(const CombiningBody &body) {
  for (Combiner kind :
       {Combiner::MaxSI, Combiner::MinSI, Combiner::MaxUI, Combiner::MinUI})
    if (agreesOnIntegers(body, kind))
      return {{kind, std::nullopt}};
  return std::nullopt;
}

/// What the maximum or minimum `combiner` makes of two floats.
static double combineFloats(const PoolingCombiner &combiner, double old,
                            double tap) {
  if (std::isnan(tap))
    return ignoresNaN(combiner.kind) || combiner.skipsNaNTaps ? old : tap;
  if (std::isnan(old))
    return ignoresNaN(combiner.kind) ? tap : old;
  if (old != tap)
    return (tap > old) == isMax(combiner.kind) ? tap : old;
  if (combiner.ties)
    return combiner.ties == Ties::First ? old : tap;
  return std::signbit(old) == isMax(combiner.kind) ? tap : old;
}

/// Equality under which the two zeros differ, and all NaNs are the same.
static bool isSameFloat(double lhs, double rhs) {
  if (std::isnan(lhs) || std::isnan(rhs))
    return std::isnan(lhs) && std::isnan(rhs);
  return lhs == rhs && std::signbit(lhs) == std::signbit(rhs);
}

static bool agreesOnFloats(const CombiningBody &body,
                           const PoolingCombiner &combiner) {
  static constexpr double kSamples[] = {
      -1, -0.0, 0.0, 1, std::numeric_limits<double>::quiet_NaN()};
  Type type = body.tap.getType();
  for (double old : kSamples)
    for (double tap : kSamples) {
      FloatAttr found =
          body.fold(FloatAttr::get(type, old), FloatAttr::get(type, tap));
      if (!found || !isSameFloat(found.getValueAsDouble(),
                                 combineFloats(combiner, old, tap)))
        return false;
    }
  return true;
}

static std::optional<PoolingCombiner>
classifyOnFloats(const CombiningBody &body) {
  for (Combiner kind : {Combiner::MaximumF, Combiner::MinimumF,
                        Combiner::MaxNumF, Combiner::MinNumF})
    for (std::optional<Ties> ties :
         {std::optional<Ties>(), {Ties::First}, {Ties::Last}})
      for (bool skipsNaNTaps : {false, true}) {
        // `maxnumf` and `minnumf` skip NaN anyway. Without `ties` they may
        // return either zero, so they cannot stand for a body that always
        // returns a particular one.
        if (ignoresNaN(kind) && (skipsNaNTaps || !ties))
          continue;
        if (agreesOnFloats(body, {kind, ties, skipsNaNTaps}))
          return {{kind, ties, skipsNaNTaps}};
      }
  return std::nullopt;
}

/// The values of the accumulator's type that flow into `result`, and do not
/// themselves depend on the accumulator.
static SetVector<Value> findTaps(Value result, Value accumulator,
                                 Block *block) {
  SetVector<Value> taps;
  walkSources(result, block, [&](Value value) {
    if (dependsOn(value, accumulator, block))
      return true;
    if (value.getType() == accumulator.getType())
      taps.insert(value);
    return false;
  });
  return taps;
}

/// Matches a body that is one op such as `arith.addf`. Each combiner has the
/// name of the `arith` op that it stands for.
static std::optional<Combiner> matchSingleOp(const CombiningBody &body) {
  Operation *op = body.result.getDefiningOp();
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
      !llvm::is_contained(op->getOperands(), body.accumulator) ||
      !llvm::is_contained(op->getOperands(), body.tap))
    return std::nullopt;
  return symbolizeCombiner(op->getName().stripDialect());
}

llvm::Expected<CombinedTap> matchCombiner(linalg::LinalgOp op) {
  Block *block = op.getBlock();
  Value result = block->getTerminator()->getOperand(0);
  Value accumulator = op.getRegionOutputArgs().front();
  if (result == accumulator || !dependsOn(result, accumulator, block))
    return llvm::createStringError(
        "its body does not combine the output with an input");
  SetVector<Value> taps = findTaps(result, accumulator, block);
  if (taps.size() != 1)
    return llvm::createStringError(
        "its body does not combine the output with exactly one other value");

  CombiningBody body{result, accumulator, taps.front(), block};
  if (std::optional<Combiner> kind = matchSingleOp(body))
    return CombinedTap{{*kind, std::nullopt}, body.tap};
  std::optional<PoolingCombiner> combiner;
  if (onlyComparesAndSelects(body))
    combiner = isa<FloatType>(body.tap.getType()) ? classifyOnFloats(body)
                                                  : classifyOnIntegers(body);
  if (!combiner)
    return llvm::createStringError(
        "its body is not a sum, a maximum or a minimum");
  return CombinedTap{*combiner, body.tap};
}

} // namespace mlir::pool
