#include "pool/Dialect/IR/Evaluator.h"

#include "Dialect/IR/Labels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pool {

Int Evaluator::getInt(OpFoldResult value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  if (!builder)
    return Int::unknown();
  auto dynamic = cast<Value>(value);
  if (!dynamic.getType().isIndex())
    dynamic =
        arith::IndexCastOp::create(*builder, builder->getIndexType(), dynamic);
  return {*builder, dynamic};
}

Int Evaluator::getDim(Value array, int64_t dim) {
  auto type = cast<ShapedType>(array.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  if (!builder)
    return Int::unknown();
  // Not folded, so that the same sizes are constant with and without a builder.
  if (isa<MemRefType>(type))
    return getInt(memref::DimOp::create(*builder, array, dim).getResult());
  return getInt(tensor::DimOp::create(*builder, array, dim).getResult());
}

Extents Evaluator::getDims(Value array) {
  Extents dims;
  for (int64_t dim : llvm::seq(cast<ShapedType>(array.getType()).getRank()))
    dims.push_back(getDim(array, dim));
  return dims;
}

Extents Evaluator::getExtents(Value shape) {
  if (auto constant = shape.getDefiningOp<ConstShapeOp>())
    return Extents(constant.getValues());
  if (auto made = shape.getDefiningOp<MakeShapeOp>())
    return llvm::map_to_vector<6>(made.getExtents(),
                                  [&](Value extent) { return getInt(extent); });
  Extents extents(cast<ShapeType>(shape.getType()).getSize(), Int::unknown());
  if (builder)
    for (auto [position, extent] : llvm::enumerate(extents))
      extent = getInt(ExtentOp::create(*builder, shape, position).getResult());
  return extents;
}

std::string describePosition(Location location) {
  auto position = location->findInstanceOf<FileLineColLoc>();
  if (!position)
    return "";
  return llvm::formatv(" at line {0}, column {1}", position.getLine(),
                       position.getColumn());
}

InFlightDiagnostic emitExpected(Operation *op, StringRef label) {
  return attachLabel(op->emitOpError(), label) << "[" << label << "] expected ";
}

LogicalResult Evaluator::require(Bool condition, StringRef label,
                                 const Twine &message, ArrayRef<Int> values) {
  if (condition.isTrue() || condition.isUnknown())
    return success();

  // Values that only the run time knows keep their placeholders.
  bool failsNow = condition.isFalse();
  std::string text = ("[" + label + "] expected " + message).str();
  SmallVector<Value> lateValues;
  size_t position = 0;
  for (Int value : values) {
    position = text.find("{}", position);
    if (std::optional<int64_t> constant = value.getConstant())
      text.replace(position, 2, std::to_string(*constant));
    else if (failsNow)
      text.replace(position, 2, "?");
    else
      lateValues.push_back(value.getAs(*builder, builder->getI64Type()));
    ++position;
  }

  if (failsNow && !location)
    return failure();
  if (failsNow)
    return attachLabel(op ? op->emitOpError(text) : emitError(*location, text),
                       label);
  text = op->getName().getStringRef().str() + describePosition(op->getLoc()) +
         ": " + text;
  CheckOp::create(*builder, condition.get(*builder), text, lateValues);
  return success();
}

void Evaluator::requireOfElements(Bool condition, StringRef label,
                                  const Twine &message, ArrayRef<Int> values) {
  assert(condition.getValue() && "elements are not known at compile time");
  (void)require(condition, label, message, values);
  cast<CheckOp>(*std::prev(builder->getInsertionPoint())).setOnElements(true);
}

std::string describeFailure(Operation *op, StringRef problem) {
  return (op->getName().getStringRef() + describePosition(op->getLoc()) + ": " +
          problem)
      .str();
}

void emitCheck(IRBuilder &b, Operation *op, Bool condition, StringRef problem) {
  if (!condition.isTrue())
    CheckOp::create(b, condition.get(b), describeFailure(op, problem),
                    ValueRange());
}

void checkSameSizes(IRBuilder &b, Operation *op, ArrayRef<Int> found,
                    ArrayRef<Int> expected) {
  Bool agree = true;
  for (auto [one, other] : llvm::zip_equal(found, expected))
    if (!one.getValue() || one.getValue() != other.getValue())
      agree = agree & (one == other);
  emitCheck(b, op, agree, "its sizes do not agree");
}

} // namespace mlir::pool
