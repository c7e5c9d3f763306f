// Upstream's conversion also puts narrow integers in 32 bits, but leaves their
// upper bits undefined where signed ops read them.

#include "Codegen/GPU/SPIRV/Legalize.h"

#include "Dialect/Utils/FloatBits.h"
#include "Dialect/Utils/Lanes.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::pool::shader {

/// The width of a narrow type, or 0.
static unsigned getNarrowWidth(Type type) {
  unsigned width = type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
  return width > 1 && width < 32 ? width : 0;
}

static bool readsAsUnsigned(Operation *op) {
  return isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp, arith::ExtUIOp,
             arith::UIToFPOp, arith::IndexCastUIOp>(op);
}

static bool mayLeaveRange(Operation *op) {
  return readsAsUnsigned(op) ||
         isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
             arith::DivSIOp, arith::TruncIOp, arith::FPToSIOp, arith::FPToUIOp,
             arith::IndexCastOp, math::AbsIOp>(op);
}

static void widenConstant(arith::ConstantOp op) {
  APInt bits = getBits(op.getValue());
  op.setValueAttr(
      Builder(op).getI32IntegerAttr(static_cast<int32_t>(bits.getSExtValue())));
}

namespace {
/// An op, and the narrow widths that its first operand and result had.
struct NarrowOp {
  Operation *op;
  unsigned operandWidth;
  unsigned resultWidth;
};
} // namespace

static void repair(NarrowOp narrow) {
  Operation *op = narrow.op;
  IRBuilder b(op->getLoc(), op);
  BitOps ops{b};
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return widenConstant(constant);
  if (narrow.operandWidth && readsAsUnsigned(op))
    for (OpOperand &operand : op->getOpOperands())
      operand.set(ops.apply<arith::AndIOp>(
          operand.get(), llvm::maxUIntN(narrow.operandWidth)));

  Value result = op->getResult(0);
  bool doesNothing = isa<CastOpInterface>(op) &&
                     op->getOperand(0).getType() == result.getType();
  Value repaired = doesNothing ? op->getOperand(0) : result;
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  if (narrow.resultWidth && mayLeaveRange(op)) {
    b.setInsertionPointAfter(op);
    repaired = ops.apply<arith::ShRSIOp>(
        ops.apply<arith::ShLIOp>(repaired, 32 - narrow.resultWidth),
        32 - narrow.resultWidth);
  }
  for (OpOperand *use : uses)
    use->set(repaired);
  if (doesNothing)
    op->erase();
}

LogicalResult widenNarrowTypes(Operation *root) {
  SmallVector<NarrowOp> narrowOps;
  SmallVector<Value> values;
  WalkResult walk = root->walk([&](Operation *op) -> WalkResult {
    llvm::append_range(values, op->getResults());
    for (Region &region : op->getRegions())
      llvm::append_range(values, region.getArguments());
    if (op->getNumResults() == 0 || op->getNumRegions() > 0)
      return success();
    NarrowOp narrow{
        op,
        op->getNumOperands() ? getNarrowWidth(op->getOperand(0).getType()) : 0,
        getNarrowWidth(op->getResult(0).getType())};
    if (!narrow.operandWidth && !narrow.resultWidth)
      return success();
    narrowOps.push_back(narrow);
    if (op->getNumResults() > 1 ||
        (isa<math::MathDialect>(op->getDialect()) && !isa<math::AbsIOp>(op)))
      return op->emitOpError(
          "cannot run on a GPU with integers of under 32 bits");
    return success();
  });
  if (walk.wasInterrupted())
    return failure();
  for (Value value : values)
    if (getNarrowWidth(value.getType()))
      value.setType(IntegerType::get(root->getContext(), 32));
  // Constants come first, since the others' repairs fold them.
  llvm::for_each(
      llvm::make_filter_range(
          narrowOps,
          [](NarrowOp narrow) { return isa<arith::ConstantOp>(narrow.op); }),
      repair);
  for (NarrowOp narrow : narrowOps)
    if (!isa<arith::ConstantOp>(narrow.op))
      repair(narrow);
  return success();
}

} // namespace mlir::pool::shader
