#include "Conversion/PoolToTosa/ShapeExporter.h"

#include "Dialect/IR/FrontGeometry.h"
#include "Dialect/IR/MlirVersions.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pool {

static bool isSize(Value value) {
  return isa<IndexType, ShapeType>(value.getType());
}

/// The TOSA type that holds an `index` or a `!pool.shape`.
static tosa::shapeType getTosaType(Value value) {
  auto shape = dyn_cast<ShapeType>(value.getType());
  return tosa::shapeType::get(value.getContext(), shape ? shape.getSize() : 1);
}

/// A signed division, by way of TOSA's, which takes no negative dividend.
static Int rephraseDivision(Operation *op, Int dividend, Int divisor) {
  Int positive = max(dividend, 0), negative = max(0 - dividend, 0);
  if (isa<arith::RemSIOp>(op))
    return positive % divisor - negative % divisor;
  auto divide = [&](Int x, bool roundsUp) {
    return roundsUp ? ceilDiv(x, divisor) : x / divisor;
  };
  return divide(positive, isa<arith::CeilDivSIOp>(op)) -
         divide(negative, isa<arith::FloorDivSIOp>(op));
}

/// 1 where `comparison` holds and 0 elsewhere, since TOSA compares no shapes.
static std::optional<Int> rephraseComparison(arith::CmpIOp comparison,
                                             Evaluator &evaluator) {
  using arith::CmpIPredicate;
  if (!comparison || !isSize(comparison.getLhs()))
    return std::nullopt;
  Int lhs = evaluator.getInt(comparison.getLhs());
  Int rhs = evaluator.getInt(comparison.getRhs());
  auto isLess = [](Int x, Int y) { return clamp(y - x, 0, 1); };
  switch (comparison.getPredicate()) {
  case CmpIPredicate::slt:
    return isLess(lhs, rhs);
  case CmpIPredicate::sgt:
    return isLess(rhs, lhs);
  case CmpIPredicate::sle:
    return 1 - isLess(rhs, lhs);
  case CmpIPredicate::sge:
    return 1 - isLess(lhs, rhs);
  case CmpIPredicate::ne:
    return isLess(lhs, rhs) + isLess(rhs, lhs);
  case CmpIPredicate::eq:
    return 1 - isLess(lhs, rhs) - isLess(rhs, lhs);
  default:
    return std::nullopt;
  }
}

Value ShapeExporter::rephrase(Value value) {
  Operation *op = value.getDefiningOp();
  Evaluator evaluator(op, &arithmetic);
  auto operand = [&](unsigned i) {
    return evaluator.getInt(op->getOperand(i));
  };
  if (isa<arith::DivSIOp, arith::FloorDivSIOp, arith::CeilDivSIOp,
          arith::RemSIOp>(op) &&
      !(operand(1) < 1).isTrue())
    return rephraseDivision(op, operand(0), operand(1)).get(arithmetic);
  if (auto choice = dyn_cast<arith::SelectOp>(op);
      choice && value.getType().isIndex())
    if (std::optional<Int> holds = rephraseComparison(
            choice.getCondition().getDefiningOp<arith::CmpIOp>(), evaluator))
      return (operand(2) + *holds * (operand(1) - operand(2))).get(arithmetic);
  if (auto samePad = dyn_cast<SamePadOp>(op))
    if (FailureOr<Extents> pads = computeExtents(samePad, evaluator);
        succeeded(pads))
      return createShape(arithmetic, *pads);
  return {};
}

Value ShapeExporter::refuse(Value value, const Twine &why) {
  if (firstRefusal.empty())
    firstRefusal = why.str();
  return tosa::getTosaConstShape(
      b, SmallVector<int64_t>(getTosaType(value).getRank(), 1));
}

/// `operands` are the translations of those operands of `op` that are sizes.
Value ShapeExporter::translateOp(Operation *op, ValueRange operands) {
  Value result = op->getResult(0);
  tosa::shapeType type = getTosaType(result);
  auto createPosition = [&](int64_t position) -> Value {
    DenseIntElementsAttr values = b.getI32TensorAttr(position);
    return tosa::ConstOp::create(b, values.getType(), values);
  };
  auto refuseOp = [&] {
    return refuse(result, "its window depends on '" +
                              op->getName().getStringRef() +
                              "', which TOSA's shape ops cannot compute");
  };
  if (std::optional<int64_t> constant = getConstantIntValue(result))
    return tosa::getTosaConstShape(b, *constant);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](ConstShapeOp shape) {
        return tosa::getTosaConstShape(b, shape.getValues());
      })
      .Case([&](tensor::DimOp dim) -> Value {
        std::optional<int64_t> axis = dim.getConstantIndex();
        if (!axis)
          return refuseOp();
        return tosa::DimOp::create(b, type, dim.getSource(), *axis);
      })
      .Case([&](MakeShapeOp) -> Value {
        return operands.size() == 1
                   ? operands.front()
                   : tosa::ConcatShapeOp::create(b, type, operands);
      })
      .Case([&](ExtentOp extent) {
        Value start = createPosition(extent.getPosition());
        return tosa::SliceShapeOp::create(b, type, operands.front(), start,
                                          createPosition(1));
      })
#define POOL_TRANSLATE(From, To)                                               \
  .Case([&](From) { return tosa::To::create(b, type, operands); })
#define POOL_SHAPE_ARITHMETIC(Name) POOL_TRANSLATE(Name, Name)
#include "Conversion/TosaToPool/ShapeArithmetic.def"
      // clang-format off
      POOL_TRANSLATE(arith::AddIOp, AddShapeOp)
      POOL_TRANSLATE(arith::SubIOp, SubShapeOp)
      POOL_TRANSLATE(arith::MulIOp, MulShapeOp)
      POOL_TRANSLATE(arith::DivUIOp, DivFloorShapeOp)
      POOL_TRANSLATE(arith::CeilDivUIOp, DivCeilShapeOp)
      POOL_TRANSLATE(arith::RemUIOp, ModShapeOp)
      POOL_TRANSLATE(arith::MinSIOp, MinShapeOp)
      POOL_TRANSLATE(arith::MaxSIOp, MaxShapeOp)
  // clang-format on
#undef POOL_TRANSLATE
      .Default([&](Operation *) { return refuseOp(); });
}

Value ShapeExporter::translate(Value root) {
  // A value stays on this stack until all that it needs has been translated. A
  // recursion could overflow on a long chain of ops.
  SmallVector<Value> pending = {root};
  while (!pending.empty()) {
    Value value = pending.back();
    Operation *op = value.getDefiningOp();
    if (!op && !translated.contains(value))
      translated[value] = refuse(
          value,
          "its window depends on an argument, and TOSA takes no shape as one");
    if (translated.contains(value)) {
      pending.pop_back();
      continue;
    }
    if (!rephrased.contains(value))
      rephrased[value] = rephrase(value);
    Value detour = rephrased[value];
    SmallVector<Value> needs = {detour};
    if (!detour)
      needs = llvm::filter_to_vector(op->getOperands(), [&](Value operand) {
        return isSize(operand) && !isa<tensor::DimOp>(op);
      });
    auto *missing = llvm::find_if(
        needs, [&](Value need) { return !translated.contains(need); });
    if (missing != needs.end()) {
      // A value that has been seen but not translated is on the stack. Ops may
      // form such a cycle in a block that is never reached.
      if (rephrased.contains(*missing))
        translated[value] = refuse(value, "its window depends on itself");
      else
        pending.push_back(*missing);
      continue;
    }
    auto operands = llvm::map_to_vector(
        needs, [&](Value need) { return translated[need]; });
    translated[value] = detour ? operands.front() : translateOp(op, operands);
  }
  return translated[root];
}

/// The `!pool.shape` whose extents are just `extents`, if there is one.
static Value getWholeShape(ArrayRef<Int> extents) {
  Value whole;
  for (auto [position, extent] : llvm::enumerate(extents)) {
    auto read = extent.getValue() ? extent.getValue().getDefiningOp<ExtentOp>()
                                  : nullptr;
    if (!read || read.getPosition() != position ||
        (whole && whole != read.getShape()) ||
        read.getShape().getType().getSize() !=
            static_cast<int64_t>(extents.size()))
      return {};
    whole = read.getShape();
  }
  return whole;
}

Value ShapeExporter::emit(ArrayRef<Int> extents) {
  if (areConstant(extents))
    return tosa::getTosaConstShape(b, getStaticShape(extents));
  Value shape = getWholeShape(extents);
  return translate(shape ? shape : createShape(arithmetic, extents));
}

llvm::Error ShapeExporter::takeError() const {
  if (!firstRefusal.empty())
    return llvm::createStringError(firstRefusal);
  // This comes last, since a newer version is no help with any other reason.
  if (!kTosaHasAdaptiveOps && !translated.empty())
    return llvm::createStringError(
        "it needs shapes that are computed at run time, which TOSA's "
        "poolings have only from MLIR 23 on");
  return llvm::Error::success();
}

} // namespace mlir::pool
