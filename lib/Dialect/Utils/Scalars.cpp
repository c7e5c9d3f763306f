#include "Dialect/Utils/Scalars.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pool {

static bool isSignedDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
             arith::FloorDivSIOp, index::DivSOp, index::RemSOp,
             index::CeilDivSOp, index::FloorDivSOp>(op);
}

bool mayTrap(Operation *op) {
  if (!isSignedDivision(op) &&
      !isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp, index::DivUOp,
           index::RemUOp, index::CeilDivUOp>(op))
    return false;
  APInt divisor;
  return !matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) ||
         !divisor.isStrictlyPositive();
}

Value isDivisionDefined(IRBuilder &b, Operation *op) {
  Type type = op->getResult(0).getType();
  unsigned width = getElementWidth(type);
  auto differs = [&](Value value, const APInt &other) -> Value {
    auto element = IntegerAttr::get(getElementTypeOrSelf(type), other);
    return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ne, value,
                                         createSplat(b, type, element));
  };
  Value isNonzero = differs(op->getOperand(1), APInt::getZero(width));
  if (!isSignedDivision(op))
    return isNonzero;
  Value isAboveLeast =
      differs(op->getOperand(0), APInt::getSignedMinValue(width));
  Value isNotMinusOne = differs(op->getOperand(1), APInt::getAllOnes(width));
  return arith::AndIOp::create(
      b, isNonzero, arith::OrIOp::create(b, isAboveLeast, isNotMinusOne));
}

void defuseDivision(IRBuilder &b, Operation *op) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(op);
  Value isDefined = isDivisionDefined(b, op);
  op->setOperand(1, arith::SelectOp::create(
                        b, isDefined, op->getOperand(1),
                        createIntSplat(b, op->getOperand(1).getType(), 1)));
}

void walkSources(Value value, Block *block, function_ref<bool(Value)> visit) {
  SetVector<Value> seen;
  seen.insert(value);
  for (size_t i = 0; i < seen.size(); ++i) {
    Operation *op = seen[i].getDefiningOp();
    if (visit(seen[i]) && op && op->getBlock() == block)
      seen.insert_range(op->getOperands());
  }
}

bool dependsOn(Value value, Value source, Block *block) {
  bool found = false;
  walkSources(value, block,
              [&](Value other) { return !(found |= other == source); });
  return found;
}

/// The ops of `block` that `value` needs, in order, down to what `isGiven`.
static SmallVector<Operation *> getSlice(Value value, Block *block,
                                         function_ref<bool(Value)> isGiven) {
  DenseSet<Operation *> needed;
  walkSources(value, block, [&](Value source) {
    if (!isGiven(source))
      needed.insert(source.getDefiningOp());
    return !isGiven(source);
  });
  return llvm::filter_to_vector(
      llvm::make_pointer_range(*block),
      [&](Operation *op) { return needed.contains(op); });
}

ConstantIntRanges getIndexRange(int64_t size) {
  int64_t last =
      ShapedType::isDynamic(size) ? INT64_MAX : std::max<int64_t>(size - 1, 0);
  return ConstantIntRanges::fromSigned(APInt(64, 0), APInt(64, last));
}

ConstantIntRanges inferRange(Value value, Block *block, KnownRanges known) {
  DenseMap<Value, ConstantIntRanges> inferred;
  auto getRange = [&](Value source) {
    if (APInt constant; matchPattern(source, m_ConstantInt(&constant)))
      return ConstantIntRanges::constant(constant);
    if (std::optional<ConstantIntRanges> range =
            known ? known(source) : std::nullopt)
      return *range;
    return inferred.lookup_or(
        source, ConstantIntRanges::maxRange(
                    ConstantIntRanges::getStorageBitwidth(source.getType())));
  };
  for (Operation *op : getSlice(value, block, [](Value) { return false; }))
    if (auto inference = dyn_cast<InferIntRangeInterface>(op);
        inference &&
        llvm::all_of(op->getOperandTypes(), std::mem_fn(&Type::isIntOrIndex)) &&
        isa<arith::ArithDialect>(op->getDialect()))
      inference.inferResultRanges(
          llvm::map_to_vector(op->getOperands(), getRange),
          [&](Value result, const ConstantIntRanges &range) {
            inferred.try_emplace(result, range);
          });
  return getRange(value);
}

bool mayTrapInRange(Operation *op, KnownRanges known) {
  if (!mayTrap(op))
    return false;
  ConstantIntRanges divisor =
      inferRange(op->getOperand(1), op->getBlock(), known);
  // The least integer overflows when it is divided by -1.
  return !divisor.smin().isStrictlyPositive() && !divisor.smax().slt(-1);
}

Value cloneComputation(OpBuilder &b, Value value, Block *block,
                       IRMapping &mapping) {
  for (Operation *op : getSlice(value, block, [&](Value source) {
         return mapping.contains(source);
       }))
    b.clone(*op, mapping);
  return mapping.lookupOrDefault(value);
}

Attribute evaluate(Value value, Block *block,
                   DenseMap<Value, Attribute> known) {
  auto lookUp = [&](Value source) {
    Attribute constant = known.lookup(source);
    return constant || matchPattern(source, m_Constant(&constant)) ? constant
                                                                   : nullptr;
  };
  for (Operation *op : getSlice(value, block, [&](Value source) {
         return known.contains(source);
       })) {
    SmallVector<Attribute> operands =
        llvm::map_to_vector(op->getOperands(), lookUp);
    if (llvm::is_contained(operands, nullptr))
      return {};
    // A folder may change its op, so it gets a copy.
    OwningOpRef<Operation *> copy = op->cloneWithoutRegions();
    SmallVector<OpFoldResult> results;
    if (failed(copy.get()->fold(operands, results)) || results.empty())
      return {};
    for (auto [result, folded] : llvm::zip_equal(op->getResults(), results)) {
      Attribute constant = isa<Value>(folded) ? lookUp(cast<Value>(folded))
                                              : cast<Attribute>(folded);
      known[result] = constant;
    }
  }
  return lookUp(value);
}

void eraseDeadSources(RewriterBase &rewriter, ValueRange values) {
  SetVector<Operation *> candidates;
  for (Value value : values)
    candidates.insert(value.getDefiningOp());
  while (!candidates.empty()) {
    Operation *next = candidates.pop_back_val();
    if (!next || !isOpTriviallyDead(next))
      continue;
    for (Value operand : next->getOperands())
      candidates.insert(operand.getDefiningOp());
    rewriter.eraseOp(next);
  }
}

void eraseIfDead(RewriterBase &rewriter, Operation *op) {
  if (!op || !isOpTriviallyDead(op))
    return;
  SmallVector<Value> operands(op->getOperands());
  rewriter.eraseOp(op);
  eraseDeadSources(rewriter, operands);
}

} // namespace mlir::pool
