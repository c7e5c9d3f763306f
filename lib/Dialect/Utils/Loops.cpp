#include "Dialect/Utils/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pool {

/// The memory traffic of one `scf.forall` iteration. Waking a thread takes
/// about as long as moving this many bytes.
static constexpr int64_t kBytesPerIteration = 48 << 10;

void forEach(IRBuilder &b, Interval range, Int step,
             function_ref<void(Int)> body) {
  accumulate(b, range, step, {}, [&](Int i, ValueRange) {
    body(i);
    return Values();
  });
}

Values accumulate(IRBuilder &b, Interval range, Int step, ValueRange state,
                  function_ref<Values(Int, ValueRange)> body) {
  if (range.isConstant()) {
    if ((range.size() <= 0).isTrue())
      return state;
    if ((range.size() <= step).isTrue())
      return body(range.begin, state);
  }
  Value begin = range.begin.get(b);
  Value end = range.end.get(b);
  auto loop =
      scf::ForOp::create(b, begin, end, step.get(b), state,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      b, body({b, loop.getInductionVar()}, loop.getRegionIterArgs()));
  return loop.getResults();
}

void forEachVector(IRBuilder &b, Interval range, int64_t lanes, bool mayOverlap,
                   function_ref<void(Int, Int)> body) {
  Int rest = range.size() % lanes;
  if (rest.is(0) || (mayOverlap && (range.size() >= lanes).isTrue())) {
    forEach(b, range, lanes, [&](Int first) {
      body(rest.is(0) ? first : min(first, range.end - lanes), lanes);
    });
    return;
  }
  Int wholeEnd = range.end - rest;
  forEach(b, {range.begin, wholeEnd}, lanes,
          [&](Int first) { body(first, lanes); });
  when(b, rest > 0, [&] { body(wholeEnd, rest); });
}

void forEachBlock(IRBuilder &b, Interval range, int64_t step, Interval interior,
                  bool mayOverlap, function_ref<void(Int, Int, bool)> body) {
  Int begin = range.begin;
  Int end = range.end;
  auto roundDown = [&](Int x) {
    return begin + (clamp(x, begin, end) - begin) / step * step;
  };
  Int wholeEnd = roundDown(end);
  Int headEnd = roundDown(interior.begin + (step - 1));
  Int tailBegin = max(roundDown(interior.end), headEnd);
  forEach(b, {begin, headEnd}, step, [&](Int x) { body(x, step, false); });
  forEach(b, {headEnd, tailBegin}, step, [&](Int x) { body(x, step, true); });
  forEach(b, {tailBegin, wholeEnd}, step, [&](Int x) { body(x, step, false); });
  if ((wholeEnd == end).isTrue())
    return;
  if (mayOverlap && (wholeEnd > begin).isTrue())
    body(end - step, step,
         ((interior.begin <= end - step) & (end <= interior.end)).isTrue());
  else
    body(wholeEnd, end - wholeEnd, false);
}

void specialize(IRBuilder &b, Bool condition, function_ref<void(bool)> body) {
  choose(b, condition, {}, [&](bool holds) {
    body(holds);
    return Values();
  });
}

void when(IRBuilder &b, Bool condition, function_ref<void()> body) {
  specialize(b, condition, [&](bool holds) {
    if (holds)
      body();
  });
}

Values choose(IRBuilder &b, Bool condition, TypeRange types,
              function_ref<Values(bool)> body) {
  if (condition.getConstant())
    return body(condition.isTrue());
  auto branch =
      scf::IfOp::create(b, types, condition.get(b), /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (bool holds : {true, false}) {
    b.setInsertionPointToStart(holds ? branch.thenBlock() : branch.elseBlock());
    Values results = body(holds);
    if (!types.empty())
      scf::YieldOp::create(b, results);
  }
  return branch.getResults();
}

void forEachInParallel(IRBuilder &b, Int count, Int bytesPerItem,
                       function_ref<void(Int)> body) {
  Int itemsPerIteration = ceilDiv(kBytesPerIteration, max(bytesPerItem, 1));
  Int iterations = ceilDiv(count, itemsPerIteration);
  if (iterations.is(0))
    return;
  auto loop = scf::ForallOp::create(b, iterations.getFoldResult(b.getContext()),
                                    ValueRange(), std::nullopt);
  loop->setDiscardableAttr(kTasksAttrName, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  Int first = Int(b, loop.getInductionVar(0)) * itemsPerIteration;
  forEach(b, {first, min(first + itemsPerIteration, count)}, 1, body);
}

} // namespace mlir::pool
