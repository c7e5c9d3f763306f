#include "Reference/Interpreter/Translator.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Pool.h"
#include "llvm/Support/ScopedPrinter.h"

namespace mlir::pool::interpreter {

SmallVector<Slot> Translator::getSlots(ValueRange values) const {
  return llvm::map_to_vector(values,
                             [&](Value value) { return getSlot(value); });
}

ScalarFunction Translator::getCombiner(Operation *user, StringRef name,
                                       Type type) {
  Location location = user->getLoc();
  OpBuilder b(user->getContext());
  b.setInsertionPointToEnd(&module.combiners);
  SmallVector<Value> operands = {module.combiners.addArgument(type, location),
                                 module.combiners.addArgument(type, location)};
  return getScalarFunction(
      b.create(location, b.getStringAttr("arith." + name), operands, type)
          ->getResult(0));
}

Step Translator::refuse(Operation *op, const Twine &reason) {
  if (!std::exchange(hasRefused, true))
    op->emitOpError("cannot run on the reference: ") << reason;
  return nullptr;
}

static bool isKnownType(Type type) {
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.isScalable())
    return false;
  Type element = getElementTypeOrSelf(type);
  return isa<ShapeType>(type) ||
         (isNumber(element) && getBitWidth(element) > 0);
}

/// Whether `op` may turn an element of an array into a size, or into a scalar
/// that a size could be computed from, as `tensor.extract` does. A read in the
/// body of a pooling or of a linalg op does not count, since its value can only
/// flow into the elements of that op's results.
static bool mayTurnElementsIntoSizes(Operation *op) {
  if (op->getParentOfType<linalg::LinalgOp>() ||
      op->getParentOfType<ReduceWindowOp>() ||
      isa<tensor::DimOp, memref::DimOp>(op))
    return false;
  auto isArray = llvm::IsaPred<TensorType, BaseMemRefType>;
  return isa<tensor::ReshapeOp, memref::ReshapeOp, func::CallOp>(op) ||
         (llvm::any_of(op->getOperandTypes(), isArray) &&
          !llvm::all_of(op->getResultTypes(), isArray));
}

Step Translator::translateOp(Operation *op) {
  for (auto translate :
       {translateConstant, translateElementwiseOp, translateControlFlow,
        translateExternalCall, translateAccess, translateViewOp,
        translateTensorOp, translateMemRefOp, translateVectorOp,
        translateLinalgOp, translateFrontOp, translateCoreOp})
    if (Step step = translate(*this, op))
      return step;
  return refuse(op, "the interpreter does not know this op");
}

LogicalResult Translator::translateBlock(Block &block) {
  BlockCode &translated = code.blocks[&block];
  translated.arguments = getSlots(block.getArguments());
  for (Operation &op : block) {
    code.sizesMayDependOnElements |= mayTurnElementsIntoSizes(&op);
    if (!op.hasTrait<OpTrait::IsTerminator>())
      translated.steps.push_back(translateOp(&op));
    else if (op.getNumSuccessors() == 0 ||
             isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp>(op))
      translated.yielded = getSlots(op.getOperands());
    else
      refuse(&op, "the interpreter does not know this branch");
  }
  return failure(hasRefused);
}

FailureOr<FunctionCode> Translator::translate(func::FuncOp function,
                                              ModuleState &module) {
  Translator translator(module);
  auto addSlots = [&](Operation *op, ValueRange values) {
    for (Value value : values) {
      translator.code.slots.try_emplace(value, translator.code.slots.size());
      if (!isKnownType(value.getType()))
        translator.refuse(op, "the interpreter does not know the type '" +
                                  llvm::to_string(value.getType()) + "'");
    }
  };
  function.walk([&](Block *block) {
    addSlots(block->getParentOp(), block->getArguments());
    for (Operation &op : *block)
      addSlots(&op, op.getResults());
  });
  auto translateBlock = [&](Block *block) -> WalkResult {
    return translator.translateBlock(*block);
  };
  if (translator.hasRefused ||
      function.walk<WalkOrder::PreOrder>(translateBlock).wasInterrupted())
    return failure();
  return std::move(translator.code);
}

} // namespace mlir::pool::interpreter
