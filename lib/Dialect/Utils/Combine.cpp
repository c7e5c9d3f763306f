#include "Dialect/Utils/Combine.h"

#include "Dialect/Utils/InlineRegion.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

Value createCombinerOp(ImplicitLocOpBuilder &b, Combiner combiner, Value lhs,
                       Value rhs) {
  StringAttr name = b.getStringAttr("arith." + stringifyCombiner(combiner));
  return static_cast<OpBuilder &>(b)
      .create(b.getLoc(), name, {lhs, rhs}, lhs.getType())
      ->getResult(0);
}

Value createBeats(IRBuilder &b, Combiner combiner, Ties ties, Value later,
                  Value earlier) {
  using arith::CmpFPredicate;
  using arith::CmpIPredicate;
  bool orEqual = ties == Ties::Last;
  Value greater = isMax(combiner) ? later : earlier;
  Value less = isMax(combiner) ? earlier : later;
  if (combiner == Combiner::MaxSI || combiner == Combiner::MinSI)
    return arith::CmpIOp::create(
        b, orEqual ? CmpIPredicate::sge : CmpIPredicate::sgt, greater, less);
  if (!isFloatCombiner(combiner))
    return arith::CmpIOp::create(
        b, orEqual ? CmpIPredicate::uge : CmpIPredicate::ugt, greater, less);
  Value better = arith::CmpFOp::create(
      b, orEqual ? CmpFPredicate::OGE : CmpFPredicate::OGT, greater, less);
  Value decisive = ignoresNaN(combiner) ? earlier : later;
  return arith::OrIOp::create(
      b, better,
      arith::CmpFOp::create(b, CmpFPredicate::UNO, decisive, decisive));
}

Value combine(IRBuilder &b, ReduceWindowOp op, Value earlier, Value later) {
  std::optional<Ties> ties = op.getTieRule();
  if (!ties)
    return createCombinerOp(b, op.getCombiner(), earlier, later);
  return arith::SelectOp::create(
      b, createBeats(b, op.getCombiner(), *ties, later, earlier), later,
      earlier);
}

TypedAttr getEmptyResult(ReduceWindowOp op) {
  // A positive zero is the cheapest constant to make.
  if (op.getCombiner() == Combiner::AddF && op.getNsz())
    return FloatAttr::get(op.getAccumulatorType(), 0.0);
  return getIdentity(op.getCombiner(), op.getAccumulatorType());
}

Value addPadding(IRBuilder &b, ReduceWindowOp op, Value value, Int count) {
  Value pad = op.getPadValue();
  bool isSumOfZeros =
      isSum(op.getCombiner()) &&
      (matchPattern(pad, m_Zero()) ||
       matchPattern(pad, op.getNsz() ? m_AnyZeroFloat() : m_NegZeroFloat()));
  if (count.is(0) || isSumOfZeros)
    return value;

  int64_t lanes = getLanes(value);
  pad = broadcast(b, pad, lanes);
  if (op.getCombiner() == Combiner::AddI) {
    pad = arith::MulIOp::create(
        b, pad, broadcast(b, count.getAs(b, getElementTypeOrSelf(pad)), lanes));
  } else if (op.getCombiner() == Combiner::AddF) {
    // Narrow floats may not hold the count.
    Type element = getElementTypeOrSelf(pad);
    Value wide = element.isF64() ? pad : castFloat(b, pad, b.getF32Type());
    Value times = arith::SIToFPOp::create(
        b, wide.getType(), broadcast(b, count.getAs(b, b.getI64Type()), lanes));
    pad = castFloat(b, arith::MulFOp::create(b, wide, times), element);
  }
  Value padded = combine(b, op, value, pad);
  return arith::SelectOp::create(b, (count > 0).get(b), padded, value);
}

Value finishWindow(IRBuilder &b, ReduceWindowOp op, Value value,
                   const TapCounts &taps, function_ref<Value()> loadOld,
                   function_ref<Int(int64_t)> getPosition) {
  if (op.getPadValue())
    value = addPadding(b, op, value, taps.inPaddedInput - taps.inInput);
  if (op.getAccumulate())
    value = combine(b, op, loadOld(), value);
  Int count = op.getPadValue() ? taps.inPaddedInput : taps.inInput;
  return inlineRegion(b, op.getEpilogue(), {value, count.get(b)}, getPosition);
}

} // namespace mlir::pool
