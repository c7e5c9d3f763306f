// A body that only compares and selects two values is decided by how they are
// ordered. Folding it on one pair of each ordering therefore shows what it
// means, however it is spelled.

#include "Analysis/CombinerMatcher.h"

#include "Dialect/IR/Combiners.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pool {

using llvm::createStringError;

namespace {
struct Body {
  Value result, accumulator, tap;
  Block *block;

  template <typename AttrT>
  AttrT operator()(TypedAttr old, TypedAttr next) const {
    return dyn_cast_if_present<AttrT>(
        evaluate(result, block, {{accumulator, old}, {tap, next}}));
  }
};
} // namespace

/// Whether all between the two values and the result compares or selects them.
static bool onlySelects(const Body &body) {
  bool selects = true;
  walkSources(body.result, body.block, [&](Value value) {
    if (value == body.accumulator || value == body.tap)
      return false;
    Operation *op = value.getDefiningOp();
    bool isLogic = value.getType().isInteger(1) &&
                   isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                                   arith::ConstantOp>(op);
    selects &=
        isLogic ||
        isa_and_present<arith::CmpFOp, arith::CmpIOp, arith::SelectOp,
                        arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
                        arith::MinNumFOp, arith::MaxSIOp, arith::MinSIOp,
                        arith::MaxUIOp, arith::MinUIOp>(op);
    return true;
  });
  return selects;
}

static std::optional<PoolingCombiner> classifyIntegers(const Body &body) {
  Type type = body.tap.getType();
  auto is = [&](APInt (*pick)(const APInt &, const APInt &)) {
    for (int64_t old : {-2, -1, 1, 2})
      for (int64_t next : {-2, -1, 1, 2}) {
        auto first = IntegerAttr::get(type, old),
             second = IntegerAttr::get(type, next);
        auto found = body.operator()<IntegerAttr>(first, second);
        if (!found ||
            found.getValue() != pick(first.getValue(), second.getValue()))
          return false;
      }
    return true;
  };
  using Pick = APInt (*)(const APInt &, const APInt &);
  static constexpr std::pair<Combiner, Pick> kPicks[] = {
      {Combiner::MaxSI,
       [](const APInt &x, const APInt &y) { return x.sgt(y) ? x : y; }},
      {Combiner::MinSI,
       [](const APInt &x, const APInt &y) { return x.slt(y) ? x : y; }},
      {Combiner::MaxUI,
       [](const APInt &x, const APInt &y) { return x.ugt(y) ? x : y; }},
      {Combiner::MinUI,
       [](const APInt &x, const APInt &y) { return x.ult(y) ? x : y; }}};
  for (auto [kind, pick] : kPicks)
    if (is(pick))
      return {{kind, std::nullopt}};
  return std::nullopt;
}

/// What `combiner` makes of two floats.
static double apply(const PoolingCombiner &combiner, double old, double next) {
  if (std::isnan(next))
    return ignoresNaN(combiner.kind) || combiner.skipsNaNTaps ? old : next;
  if (std::isnan(old))
    return ignoresNaN(combiner.kind) ? next : old;
  if (old != next)
    return (next > old) == isMax(combiner.kind) ? next : old;
  if (combiner.ties)
    return combiner.ties == Ties::First ? old : next;
  return std::signbit(old) == isMax(combiner.kind) ? next : old;
}

static bool agrees(const Body &body, const PoolingCombiner &combiner) {
  static constexpr double kSamples[] = {
      -1, -0.0, 0.0, 1, std::numeric_limits<double>::quiet_NaN()};
  Type type = body.tap.getType();
  for (double old : kSamples)
    for (double next : kSamples) {
      auto folded = body.operator()<FloatAttr>(FloatAttr::get(type, old),
                                               FloatAttr::get(type, next));
      if (!folded)
        return false;
      double found = folded.getValueAsDouble();
      double expected = apply(combiner, old, next);
      if (std::isnan(expected)
              ? !std::isnan(found)
              : found != expected ||
                    std::signbit(found) != std::signbit(expected))
        return false;
    }
  return true;
}

static std::optional<PoolingCombiner> classifyFloats(const Body &body) {
  for (Combiner kind : {Combiner::MaximumF, Combiner::MinimumF,
                        Combiner::MaxNumF, Combiner::MinNumF})
    for (std::optional<Ties> ties :
         {std::optional<Ties>(), {Ties::First}, {Ties::Last}})
      for (bool skipsNaNTaps : {false, true}) {
        // `maxnumf` may return either zero, which would be a change for a body
        // that orders them.
        if (ignoresNaN(kind) && (skipsNaNTaps || !ties))
          continue;
        if (agrees(body, {kind, ties, skipsNaNTaps}))
          return {{kind, ties, skipsNaNTaps}};
      }
  return std::nullopt;
}

llvm::Expected<CombinedTap> matchCombiner(Value result, Value accumulator,
                                          Block *block) {
  if (result == accumulator || !dependsOn(result, accumulator, block))
    return createStringError(
        "its body does not combine the output with an input");

  SetVector<Value> taps;
  walkSources(result, block, [&](Value value) {
    if (dependsOn(value, accumulator, block))
      return true;
    if (value.getType() == accumulator.getType())
      taps.insert(value);
    return false;
  });
  if (taps.size() != 1)
    return createStringError(
        "its body does not combine the output with just one value");
  Body body{result, accumulator, taps.front(), block};

  // The combiners are named after the `arith` ops.
  Operation *last = result.getDefiningOp();
  std::optional<Combiner> named =
      symbolizeCombiner(last->getName().stripDialect());
  if (named && isa<arith::ArithDialect>(last->getDialect()) &&
      llvm::is_contained(last->getOperands(), accumulator) &&
      llvm::is_contained(last->getOperands(), body.tap))
    return CombinedTap{{*named, std::nullopt}, body.tap};

  std::optional<PoolingCombiner> combiner;
  if (onlySelects(body))
    combiner = isa<FloatType>(body.tap.getType()) ? classifyFloats(body)
                                                  : classifyIntegers(body);
  if (!combiner)
    return createStringError("its body is not a sum, a maximum or a minimum");
  return CombinedTap{*combiner, body.tap};
}

} // namespace mlir::pool
