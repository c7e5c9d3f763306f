#include "Codegen/CPU/Emit/Accumulator.h"

#include "Dialect/Utils/Combine.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>

namespace mlir::pool::cpu {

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
    Value value = reducer.split(states);
    number = reducer.split(number);
    Value mask;
    if (!valid.isTrue())
      mask = reducer.split(broadcast(b, valid.get(b), lanes));
    return addWithIndex(value, number, mask);
  }
  if (!valid.isTrue()) {
    Value mask = broadcast(b, valid.get(b), lanes);
    states =
        arith::SelectOp::create(b, mask, states, reducer.getEmpty(lanes).value);
  }
  addValue(reducer.split(states));
}

void Accumulator::add(Partial partial) {
  if (!reducer.hasIndices())
    return addValue(reducer.split(partial.value));
  Value index = reducer.split(partial.index);
  Value value = reducer.split(partial.value);
  Value hasWinner = arith::CmpIOp::create(
      b, CmpIPredicate::sge, index, createIntSplat(b, index.getType(), 0));
  addWithIndex(value, index, hasWinner);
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
    // In a lane that has no winner yet, even a tap that equals the identity
    // wins.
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

/// The maximum instruction of x86 computes `x > best ? x : best`, which differs
/// from `maximumf` in two ways. It drops a NaN in `x`, so taps are tested for
/// NaN separately, two with each comparison. And it takes the zeros for equal,
/// so the sign is computed separately: that of a maximum is the AND of all sign
/// bits, and that of a minimum is their OR.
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

/// Gives `value` the sign in the top bit of `signs`. Only a maximum of -0 that
/// should be +0, or a minimum of +0 that should be -0, can be wrong. So it is
/// enough to clear the bit for a maximum, and to set it for a minimum.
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

} // namespace mlir::pool::cpu
