#include "Conversion/LinalgToPool/Fusion/CoreOpEdits.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/IR/Regions.h"
#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Destinations.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

bool hasUsersSchedule(ReduceWindowOp core) {
  return (core->hasAttr(kScheduleAttrName) &&
          !core->hasAttr(kScheduleChosenAttrName)) ||
         (core->hasAttr(kGpuScheduleAttrName) &&
          !core->hasAttr(kGpuScheduleChosenAttrName));
}

bool hasFullSize(ReduceWindowOp core, size_t number) {
  auto type = cast<ShapedType>(core.getInput().getType());
  return llvm::none_of(llvm::seq(type.getRank()), [&](int64_t dim) {
    return core.isBroadcast(number, dim) && type.getDimSize(dim) != 1;
  });
}

void readSizesFromDestination(RewriterBase &rewriter, Value result) {
  rewriter.replaceUsesWithIf(
      result, getTiedDestination(result),
      [](OpOperand &use) { return isa<tensor::DimOp>(use.getOwner()); });
}

bool dependsOnInputPositions(ReduceWindowOp core) {
  return core.getIndices() || core.getBins() || !core.getTile().empty();
}

/// The tensor that the linalg ops which produce `tensor` have started from.
static Value skipLinalgOps(Value tensor) {
  while (tensor.getDefiningOp<linalg::LinalgOp>())
    tensor = getTiedDestination(tensor);
  return tensor;
}

Extents getDestinationSizes(IRBuilder &b, Operation *user, Value tensor) {
  tensor = skipLinalgOps(tensor);
  Evaluator evaluator(user, &b);
  if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
    return llvm::map_to_vector<6>(
        empty.getMixedSizes(),
        [&](OpFoldResult size) { return evaluator.getInt(size); });
  return evaluator.getDims(tensor);
}

Value materializeScalar(IRBuilder &b, OpFoldResult scalar) {
  if (auto value = dyn_cast<Value>(scalar))
    return value;
  return arith::ConstantOp::create(b, cast<TypedAttr>(cast<Attribute>(scalar)));
}

void replaceInputs(
    RewriterBase &rewriter, ReduceWindowOp core, ValueRange inputs,
    function_ref<void(IRBuilder &, ValueRange elements, IRMapping &)>
        mapOldValues) {
  SmallVector<Value> replaced(core.getInputs());
  replaced.append(inputs.begin(), inputs.end());
  rewriter.modifyOpInPlace(core, [&] {
    IRBuilder b = getBuilderBefore(rewriter, core);
    Region &prologue = core.getPrologue();
    Block *old = &prologue.front();
    Block *block = b.createBlock(
        &prologue, prologue.end(), getElementTypes(inputs.getTypes()),
        SmallVector<Location>(inputs.size(), core.getLoc()));
    IRMapping mapping;
    mapOldValues(b, block->getArguments(), mapping);
    YieldOp::create(b, cloneComputation(b, old->getTerminator()->getOperand(0),
                                        old, mapping));
    rewriter.eraseBlock(old);
    core.getInputsMutable().assign(inputs);
    for (unsigned side : llvm::reverse(llvm::seq(1U, block->getNumArguments())))
      if (block->getArgument(side).use_empty()) {
        block->eraseArgument(side);
        core.getInputsMutable().erase(side);
      }
  });
  eraseDeadSources(rewriter, replaced);
}

void replaceOperand(RewriterBase &rewriter, OpOperand &operand, Value value) {
  Operation *oldProducer = operand.get().getDefiningOp();
  rewriter.modifyOpInPlace(operand.getOwner(), [&] { operand.set(value); });
  eraseIfDead(rewriter, oldProducer);
}

void replaceDestination(RewriterBase &rewriter, ReduceWindowOp core,
                        unsigned number, Value destination) {
  rewriter.modifyOpInPlace(
      core, [&] { core.getResult(number).setType(destination.getType()); });
  replaceOperand(rewriter, core.getOutsMutable()[number], destination);
}

void setDestination(RewriterBase &rewriter, ReduceWindowOp core, Value replaced,
                    ArrayRef<Int> sizes) {
  Value destination = skipLinalgOps(replaced);
  if (destination == core.getResult(0))
    destination = core.getOutput();
  if (!liesInGivenBuffer(destination)) {
    IRBuilder b = getBuilderBefore(rewriter, core);
    destination = createEmpty(b, sizes, getElementTypeOrSelf(replaced),
                              getEncoding(replaced.getType()));
  }
  replaceDestination(rewriter, core, 0, destination);
}

void keepSizeCheck(IRBuilder &b, linalg::LinalgOp op, ArrayRef<Int> expected) {
  checkSameSizes(b, op, getDestinationSizes(b, op, op.getDpsInits().front()),
                 expected);
}

Value adaptResult(RewriterBase &rewriter, Value result,
                  function_ref<Value(IRBuilder &, Value)> adapt) {
  Operation *core = result.getDefiningOp();
  SmallPtrSet<Operation *, 4> users(llvm::from_range, result.getUsers());
  IRBuilder b = getBuilderBefore(rewriter, core);
  b.setInsertionPointAfter(core);
  Value adapted = adapt(b, result);
  if (adapted != result)
    rewriter.replaceUsesWithIf(result, adapted, [&](OpOperand &use) {
      return users.contains(use.getOwner());
    });
  return adapted;
}

} // namespace mlir::pool
