#include "Codegen/CPU/Schedule/RowMajorCopies.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::pool {

void useRowMajorCopies(ReduceWindowOp op) {
  ImplicitLocOpBuilder before(op.getLoc(), op);
  ImplicitLocOpBuilder after(op.getLoc(), op->getNextNode());
  for (OpOperand &operand : op->getOpOperands()) {
    Value view = operand.get();
    auto type = dyn_cast<MemRefType>(view.getType());
    if (!type || type.getLayout().isIdentity())
      continue;
    auto copy = memref::AllocOp::create(
        before, memref::getMixedSizes(before, op.getLoc(), view),
        type.getElementType());
    operand.set(copy);
    if (!op.isDpsInit(&operand) || op.getAccumulate())
      memref::CopyOp::create(before, view, copy);
    if (op.isDpsInit(&operand))
      memref::CopyOp::create(after, copy, view);
    Operation *free = memref::DeallocOp::create(after, copy);
    for (Operation *manual : {copy.getOperation(), free})
      manual->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                      after.getUnitAttr());
  }
}

} // namespace mlir::pool
