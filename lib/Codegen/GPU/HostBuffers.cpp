#include "Codegen/GPU/HostBuffers.h"

#include "Dialect/IR/AttributeNames.h"
#include "Dialect/Utils/Arrays.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

namespace mlir::pool::shader {

Value getUnderlyingBuffer(Value memref) {
  return memref::skipViewLikeOps(cast<MemrefValue>(memref));
}

void giveResultsTheirOwnBuffers(func::ReturnOp returnOp) {
  IRBuilder b(returnOp.getLoc(), returnOp);
  DenseSet<Value> returned;
  for (OpOperand &result : returnOp->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(result.get().getType());
    if (!type)
      continue;
    Value buffer = getUnderlyingBuffer(result.get());
    if (buffer.getDefiningOp<memref::AllocOp>() &&
        returned.insert(buffer).second)
      continue;
    result.set(castArray(b, copyToNewBuffer(b, result.get()), type));
  }
}

void markWrittenArguments(DestinationStyleOpInterface op) {
  auto function = op->getParentOfType<func::FuncOp>();
  if (!function)
    return;
  for (Value output : op.getDpsInits())
    if (auto argument = dyn_cast<BlockArgument>(getUnderlyingBuffer(output));
        argument && argument.getOwner() == &function.front())
      function.setArgAttr(argument.getArgNumber(), kWrittenAttrName,
                          UnitAttr::get(op.getContext()));
}

} // namespace mlir::pool::shader
