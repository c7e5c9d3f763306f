#include "Target/Bundle/Expressions.h"

#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::pool {

static Term toTerm(Attribute constant) {
  APInt bits = getBits(constant);
  return bits.getBitWidth() == 1 ? int64_t(bits.isOne()) : bits.getSExtValue();
}

Term Expressions::let(StringRef op, std::initializer_list<Term> operands) {
  std::string name = "v" + std::to_string(count++);
  steps.push_back(llvm::json::Object{
      {"let", name}, {"op", op.str()}, {"of", llvm::json::Array(operands)}});
  return name;
}

Term Expressions::wrap(const Term &term, Type type) {
  if (type.isInteger(1))
    return let("and", {term, 1});
  return getElementWidth(type) == 64
             ? term
             : let("wrap", {term, getElementWidth(type)});
}

Term Expressions::getUnsigned(Value scalar) {
  unsigned width = getElementWidth(scalar.getType());
  return width == 64 || width == 1
             ? get(scalar)
             : let("and",
                   {get(scalar), static_cast<int64_t>(llvm::maxUIntN(width))});
}

Term Expressions::compare(StringRef predicate, const Term &lhs,
                          const Term &rhs) {
  // A manifest has only `eq`, `lt` and `ltu`. The other predicates swap the
  // operands (gt, le), negate the result (ne, le, ge), or both.
  StringRef relation = predicate.take_back(2);
  bool isSwapped = relation == "gt" || relation == "le";
  StringRef op = predicate.size() == 2      ? "eq"
                 : predicate.front() == 'u' ? "ltu"
                                            : "lt";
  Term result = isSwapped ? let(op, {rhs, lhs}) : let(op, {lhs, rhs});
  return relation.back() == 'e' ? let("xor", {result, 1}) : result;
}

/// The manifest's name of a binary op, or an empty string. The `index` dialect
/// appears in the checks that upstream's run-time verification emits.
static StringRef getBinaryOp(Operation *op) {
  return llvm::StringSwitch<StringRef>(op->getName().getStringRef())
      .Cases({"arith.addi", "index.add"}, "add")
      .Cases({"arith.subi", "index.sub"}, "sub")
      .Cases({"arith.muli", "index.mul"}, "mul")
      .Case("arith.divui", "divu")
      .Case("arith.remui", "remu")
      .Case("arith.divsi", "div")
      .Case("arith.remsi", "rem")
      .Cases({"arith.minsi", "index.mins"}, "min")
      .Cases({"arith.maxsi", "index.maxs"}, "max")
      .Case("arith.andi", "and")
      .Case("arith.ori", "or")
      .Case("arith.xori", "xor")
      .Case("arith.shrui", "shru")
      .Default("");
}

std::optional<Term> Expressions::compute(Operation *op) {
  Type type = op->getResult(0).getType();
  OperandRange operands = op->getOperands();
  if (StringRef name = getBinaryOp(op); !name.empty()) {
    bool isUnsigned = name.ends_with("u");
    if (isUnsigned)
      return wrap(
          let(name, {getUnsigned(operands[0]), getUnsigned(operands[1])}),
          type);
    Term result = let(name, {get(operands[0]), get(operands[1])});
    return name == "and" || name == "or" || name == "xor" ? result
                                                          : wrap(result, type);
  }
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return compare(stringifyEnum(comparison.getPredicate()), get(operands[0]),
                   get(operands[1]));
  if (auto comparison = dyn_cast<index::CmpOp>(op))
    return compare(stringifyEnum(comparison.getPred()), get(operands[0]),
                   get(operands[1]));
  if (isa<arith::MaxUIOp, arith::MinUIOp>(op))
    return let("select", {compare(isa<arith::MaxUIOp>(op) ? "ugt" : "ult",
                                  get(operands[0]), get(operands[1])),
                          get(operands[0]), get(operands[1])});
  if (isa<arith::SelectOp>(op))
    return let("select",
               {get(operands[0]), get(operands[1]), get(operands[2])});
  if (isa<arith::ExtUIOp, arith::IndexCastUIOp>(op))
    return wrap(getUnsigned(operands[0]), type);
  if (!isa<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp,
           arith::BitcastOp>(op))
    return std::nullopt;
  // An i1 is held as 0 or 1, and extends to 0 or -1.
  if (operands[0].getType().isInteger(1))
    return let("sub", {0, get(operands[0])});
  return getElementWidth(type) < getElementWidth(operands[0].getType())
             ? wrap(get(operands[0]), type)
             : get(operands[0]);
}

LogicalResult Expressions::add(Operation *op) {
  if (op->getNumResults() != 1)
    return failure();
  Value result = op->getResult(0);
  std::vector<Term> all;
  if (Attribute constant; matchPattern(op, m_Constant(&constant))) {
    if (auto elements = dyn_cast<DenseElementsAttr>(constant))
      llvm::append_range(
          all, llvm::map_range(elements.getValues<Attribute>(), toTerm));
    else if (isa<IntegerAttr, FloatAttr>(constant))
      all = {toTerm(constant)};
  } else if (auto extract = dyn_cast<vector::ExtractOp>(op)) {
    if (!extract.hasDynamicPosition() &&
        extract.getSourceVectorType().getRank() == 1 &&
        extract.getNumIndices() == 1)
      all = {getAll(extract.getSource())[extract.getStaticPosition()[0]]};
  } else if (isa<vector::FromElementsOp>(op)) {
    for (Value element : op->getOperands())
      all.push_back(get(element));
  } else if (isa<vector::BroadcastOp>(op) &&
             !isa<VectorType>(op->getOperand(0).getType())) {
    all.assign(cast<VectorType>(result.getType()).getNumElements(),
               get(op->getOperand(0)));
  } else if (result.getType().isIntOrIndexOrFloat()) {
    if (std::optional<Term> term = compute(op))
      all = {*term};
  }
  if (all.empty())
    return failure();
  set(result, all);
  return success();
}

} // namespace mlir::pool
