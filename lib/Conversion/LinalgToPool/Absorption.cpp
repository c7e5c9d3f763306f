// The order of the absorption patterns, and the helpers that they share.

#include "Conversion/LinalgToPool/Absorption.h"

#include "Dialect/Utils/Arrays.h"
#include "Dialect/Utils/Rewriting.h"
#include "Dialect/Utils/Scalars.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "pool/Conversion/LinalgToPool.h"
#include "pool/Dialect/IR/Evaluator.h"

namespace mlir::pool {

void populateAbsorptionPatterns(RewritePatternSet &patterns) {
  // A fill can be absorbed only while the epilogue is empty, so it goes before
  // the consumer. A transpose can move only once the op does not accumulate.
  MLIRContext *context = patterns.getContext();
  patterns.add<AbsorbFill>(context, /*benefit=*/4);
  patterns.add<AbsorbPad>(context, /*benefit=*/3);
  patterns.add<AbsorbTranspose>(context, /*benefit=*/2);
  patterns.add<AbsorbConsumer>(context, /*benefit=*/1);
}

bool dependsOnInputPositions(ReduceWindowOp core) {
  return core.getIndices() || core.getBins() || !core.getTile().empty();
}

Extents getDestinationSizes(IRBuilder &b, Operation *user, Value tensor) {
  while (auto producer = tensor.getDefiningOp<linalg::LinalgOp>())
    tensor = producer.getTiedOpOperand(cast<OpResult>(tensor))->get();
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

void replaceOperand(RewriterBase &rewriter, OpOperand &operand, Value value) {
  Operation *oldProducer = operand.get().getDefiningOp();
  rewriter.modifyOpInPlace(operand.getOwner(), [&] { operand.set(value); });
  eraseIfDead(rewriter, oldProducer);
}

void setEmptyDestination(RewriterBase &rewriter, ReduceWindowOp core,
                         ArrayRef<Int> sizes, Type element) {
  IRBuilder b = getBuilderBefore(rewriter, core);
  Value empty = createEmpty(b, sizes, element);
  rewriter.modifyOpInPlace(core,
                           [&] { core.getResult(0).setType(empty.getType()); });
  replaceOperand(rewriter, core.getOutsMutable()[0], empty);
}

Value adaptResult(RewriterBase &rewriter, ReduceWindowOp core,
                  function_ref<Value(IRBuilder &, Value)> adapt) {
  Value result = core.getResult(0);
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
