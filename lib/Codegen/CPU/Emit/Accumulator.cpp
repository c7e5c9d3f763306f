#include "Codegen/CPU/Emit/Accumulator.h"

#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

using arith::CmpFPredicate;
using arith::CmpIPredicate;

bool Accumulator::emulatesIeee() const {
  return !reducer.target.hasIeeeMaximum && !reducer.hasIndices() &&
         (reducer.combiner == Combiner::MaximumF ||
          reducer.combiner == Combiner::MinimumF);
}

void Accumulator::add(Value states, Int index, Bool valid) {
  if (valid.isFalse())
    return;
  if (reducer.hasIndices()) {
    Value number = broadcast(b, index.getAs(b, reducer.indexType), lanes);
    return addWithIndex(reducer.split(states), reducer.split(number),
                        valid.isTrue()
                            ? Value()
                            : reducer.split(broadcast(b, valid.get(b), lanes)));
  }
  if (!valid.isTrue())
    states = arith::SelectOp::create(b, broadcast(b, valid.get(b), lanes),
                                     states, reducer.getEmpty(lanes).value);
  addValue(reducer.split(states));
}

void Accumulator::add(Partial partial) {
  if (!reducer.hasIndices())
    return addValue(reducer.split(partial.value));
  Value index = reducer.split(partial.index);
  addWithIndex(reducer.split(partial.value), index,
               arith::CmpIOp::create(b, CmpIPredicate::sge, index,
                                     createIntSplat(b, index.getType(), 0)));
}

void Accumulator::resume(Partial partial) {
  best = {reducer.split(partial.value), reducer.split(partial.index)};
  mayHaveNoWinner = true;
  untested = ordered = signs = {};
}

void Accumulator::addWithIndex(Value value, Value index, Value valid) {
  Value take = valid;
  if (!best.value) {
    Partial empty = reducer.getEmpty(lanes);
    best = valid
               ? Partial{reducer.split(empty.value), reducer.split(empty.index)}
               : Partial{value, index};
    mayHaveNoWinner = valid != nullptr;
    if (!valid)
      return;
  } else {
    take = reducer.beats(value, best.value);
    // A tap that equals the identity must still win over nothing.
    if (mayHaveNoWinner)
      take = arith::OrIOp::create(
          b, take,
          arith::CmpIOp::create(b, CmpIPredicate::slt, best.index,
                                createIntSplat(b, index.getType(), 0)));
    if (valid)
      take = arith::AndIOp::create(b, take, valid);
    else
      mayHaveNoWinner = false;
  }
  best = {arith::SelectOp::create(b, take, value, best.value),
          arith::SelectOp::create(b, take, index, best.index)};
}

void Accumulator::testForNaN(Value lhs, Value rhs) {
  Value both = arith::CmpFOp::create(b, CmpFPredicate::ORD, lhs, rhs);
  ordered = ordered ? arith::AndIOp::create(b, ordered, both) : both;
  untested = {};
}

/// x86's maximum is `x > best ? x : best`, which keeps a NaN in `best` and
/// drops one in `x`. One comparison finds the dropped NaNs of two taps. The
/// sign of a maximum, zero or not, is the AND of all signs, and that of a
/// minimum their OR.
void Accumulator::addValue(Value value) {
  Combiner combiner = reducer.combiner;
  if (!best.value) {
    best.value = value;
    return;
  }
  if (!emulatesIeee()) {
    best.value = createCombinerOp(b, combiner, best.value, value);
    return;
  }
  if (!reducer.op.getNsz()) {
    Type integer = b.getIntegerType(reducer.stateType.getIntOrFloatBitWidth());
    Value before = signs ? signs : bitcast(b, best.value, integer);
    Value bits = bitcast(b, value, integer);
    signs = isMax(combiner) ? Value(arith::AndIOp::create(b, before, bits))
                            : arith::OrIOp::create(b, before, bits);
  }
  Value better = arith::CmpFOp::create(
      b, isMax(combiner) ? CmpFPredicate::OGT : CmpFPredicate::OLT, value,
      best.value);
  best.value = arith::SelectOp::create(b, better, value, best.value);
  if (untested)
    testForNaN(untested, value);
  else
    untested = value;
}

/// `value` with the sign in the top bit of `signs`, which it can differ from in
/// one direction only.
static Value applySigns(IRBuilder &b, Value value, Value signs, bool isMax) {
  Type integer = getElementTypeOrSelf(signs);
  int64_t magnitude = llvm::maxIntN(integer.getIntOrFloatBitWidth());
  Value mask =
      createIntSplat(b, signs.getType(), isMax ? magnitude : ~magnitude);
  Value bits = bitcast(b, value, integer);
  if (isMax)
    bits = arith::AndIOp::create(b, bits, arith::OrIOp::create(b, signs, mask));
  else
    bits = arith::OrIOp::create(b, bits, arith::AndIOp::create(b, signs, mask));
  return bitcast(b, bits, getElementTypeOrSelf(value));
}

Partial Accumulator::get() {
  if (!best.value)
    return reducer.getEmpty(lanes);
  if (untested)
    testForNaN(untested, untested);
  Value value = best.value;
  if (signs)
    value = applySigns(b, value, signs, isMax(reducer.combiner));
  if (ordered)
    value = arith::SelectOp::create(
        b, ordered, value,
        createFloatSplat(b, value.getType(),
                         std::numeric_limits<double>::quiet_NaN()));
  return {reducer.join(value), reducer.join(best.index)};
}

} // namespace mlir::pool
